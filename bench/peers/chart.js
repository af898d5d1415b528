// @ts-check
// The medians as bars, in SVG. Each group has a scale of its own.

const WIDTH = 760;
const LABEL_WIDTH = 210;
const LONGEST_BAR = 470;
const ROW = 18;

/** @param {string[]} names @param {[what: string, medians: number[]][]} groups */
export function drawChart(names, groups) {
  const groupHeight = (names.length + 2) * ROW;
  const shapes = groups.flatMap(([what, medians], group) => {
    const top = (group * (names.length + 2) + 1.5) * ROW;
    const bars = medians.map((ms, index) => {
      const [y, length] = [top + (index + 1) * ROW, Math.round((LONGEST_BAR * ms) / Math.max(...medians))];
      return `<text x="${LABEL_WIDTH - 8}" y="${y}" text-anchor="end">${names[index]}</text>
<rect x="${LABEL_WIDTH}" y="${y - 11}" width="${length}" height="13" rx="2" fill="${index ? '#aab4b1' : '#0f6b57'}"/>
<text x="${LABEL_WIDTH + length + 6}" y="${y}">${Math.round(ms)} ms</text>`;
    });
    return [`<text x="${LABEL_WIDTH}" y="${top}" font-weight="bold">${what}</text>`, ...bars];
  });
  const size = `width="${WIDTH}" height="${groups.length * groupHeight + ROW}"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="sans-serif" font-size="13" fill="#1c2523">
<title>Median time until the client holds a correct view</title>
<rect ${size} fill="white"/>
${shapes.join('\n')}
</svg>
`;
}
