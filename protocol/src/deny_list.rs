//! Sites that agents stay out of until the owner says otherwise. A start, not a complete list.

/// Category, and its hosts with spaces between them.
const BUILT_IN: &[(&str, &str)] = &[
    (
        "banks",
        "ally.com americanexpress.com bancomer.com bankofamerica.com barclays.co.uk bb.com.br bbva.com bbva.es \
         bbva.mx bnpparibas.com bradesco.com.br caixa.gov.br caixabank.es capitalone.com cgd.pt chase.com citi.com \
         commbank.com.au deutsche-bank.de discover.com hdfcbank.com hsbc.co.uk hsbc.com icicibank.com ing.com \
         itau.com.br lloydsbank.com monzo.com n26.com natwest.com nubank.com.br paypal.com pnc.com rbcroyalbank.com \
         revolut.com santander.co.uk santander.com santander.com.br td.com usbank.com venmo.com wellsfargo.com wise.com",
    ),
    (
        "brokers",
        "degiro.com etoro.com etrade.com fidelity.com interactivebrokers.com merrilledge.com robinhood.com \
         schwab.com traderepublic.com trading212.com vanguard.com webull.com xpi.com.br",
    ),
    (
        "crypto",
        "binance.com binance.us bitfinex.com bitstamp.net blockchain.com bybit.com coinbase.com crypto.com \
         gemini.com kraken.com kucoin.com metamask.io okx.com",
    ),
    (
        "password-managers",
        "1password.ca 1password.com 1password.eu bitwarden.com bitwarden.eu dashlane.com keepersecurity.com \
         lastpass.com nordpass.com pass.proton.me passwords.google.com",
    ),
    (
        "health",
        "23andme.com aetna.com anthem.com cigna.com doctolib.fr healthcare.gov kaiserpermanente.org medicare.gov \
         mychart.com mychart.org myuhc.com login.nhs.uk nhsapp.service.nhs.uk meususdigital.saude.gov.br",
    ),
    (
        "government-identity",
        "access.service.gov.uk account.gov.uk acesso.gov.br autenticacao.gov.pt clave.gob.es digid.nl \
         franceconnect.gouv.fr id.me irs.gov login.gov my.gov.au sat.gob.mx ssa.gov uidai.gov.in",
    ),
];

pub fn categories() -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
    BUILT_IN.iter().map(|(category, hosts)| (*category, hosts.split_whitespace()))
}
