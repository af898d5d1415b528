// A document either has a stored secret or has run an agent's script, and never both.

/** @type {'open' | 'sealed' | 'scripted'} */
let sealState = 'open';

/** Says whether the document is now in that state. @param {'sealed' | 'scripted'} wanted */
export function commitDocumentTo(wanted) {
  if (sealState === 'open') sealState = wanted;
  return sealState === wanted;
}

export function isSealed() {
  return sealState === 'sealed';
}
