// Rows for the table jobs. They come in runs of equal ones, one of which is longer than a screen.

export const LEDGER_COLUMNS = ['payee', 'amount', 'note', 'city', 'year', 'code'];

export const LEDGER = Array.from({ length: 300 }, (_, index) => {
  const run = index >= 100 && index < 140 ? 100 : index - (index % 2);
  return [
    `Payee ${run}`,
    `${(run - 50) * 3}`,
    run % 6 ? `=SUM(A${run})` : 'Año, "neu"',
    `City ${run % 7}`,
    `${2000 + run}`,
    `C${run}`,
  ];
});
