// Does what Chrome does to copy and cut, without the system's clipboard. The reader and the tracker both use it.

/** What is on a clipboard, by media type. @typedef {Record<string, string>} Texts */

/** Where clipboard events go. @returns {Element} */
export function clipboardTarget() {
  let target = document.activeElement ?? document.documentElement;
  while (target.shadowRoot?.activeElement) target = target.shadowRoot.activeElement;
  return target;
}

/** @param {Element} target @param {string} type @param {DataTransfer} clipboardData @returns {boolean} whether the page took it */
export function sendClipboardEvent(target, type, clipboardData) {
  const options = { clipboardData, bubbles: true, cancelable: true, composed: true };
  return !target.dispatchEvent(new ClipboardEvent(type, options));
}

/** @param {Element} target @returns {Texts | null} */
function selectedTexts(target) {
  const selection = getSelection();
  const text = selection?.toString();
  if (!selection || !text) return null;
  if (target.matches('input, textarea') || selection.rangeCount === 0) return { 'text/plain': text };
  const range = selection.getRangeAt(0);
  // An inert document, so that no picture in it loads.
  const holder = document.implementation.createHTMLDocument().body;
  holder.append(range.cloneContents());
  const around = range.commonAncestorContainer;
  for (let at = around instanceof Element ? around : around.parentElement; at; at = at.parentElement) {
    if (!at.matches('a, b, strong, i, em, u, s, code, span, ul, ol, tr, tbody, table')) break;
    const wrapper = /** @type {Element} */ (holder.ownerDocument.importNode(at));
    wrapper.append(...holder.childNodes);
    holder.append(wrapper);
  }
  return { 'text/plain': text, 'text/html': holder.innerHTML };
}

/** @param {'copy' | 'cut'} type @returns {Texts | null} */
export function copySelection(type) {
  const [target, data] = [clipboardTarget(), new DataTransfer()];
  if (target.matches('input[type=password]')) return null;
  if (sendClipboardEvent(target, type, data))
    return data.types.length > 0 ? Object.fromEntries(data.types.map((kind) => [kind, data.getData(kind)])) : null;
  if (type === 'cut' && !target.matches(':read-write')) return null;
  const texts = selectedTexts(target);
  if (texts && type === 'cut') document.execCommand('delete');
  return texts;
}
