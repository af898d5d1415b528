// Gives each script a sandboxed frame of its own.

/** @type {Map<string, { frame: HTMLIFrameElement, toScript: MessagePort }>} */
const sandboxes = new Map();

/** @param {string} id */
function endSandbox(id) {
  sandboxes.get(id)?.toScript.close();
  sandboxes.get(id)?.frame.remove();
  sandboxes.delete(id);
}

/** Scripts end with the service worker that started them. @param {chrome.runtime.Port} worker */
export function serveSandboxes(worker) {
  worker.onDisconnect.addListener(() => [...sandboxes.keys()].forEach(endSandbox));
  worker.onMessage.addListener(async ({ id, script, answer }) => {
    if (answer) return sandboxes.get(id)?.toScript.postMessage(answer);
    if (script === undefined) return endSandbox(id);
    const frame = Object.assign(document.createElement('iframe'), { src: '/sandbox/index.html' });
    const { port1: toScript, port2: scriptsEnd } = new MessageChannel();
    sandboxes.set(id, { frame, toScript });
    toScript.onmessage = ({ data }) => worker.postMessage({ id, message: data });
    const runner = await (await fetch('/sandbox/runner.js')).text();
    frame.onload = () => frame.contentWindow?.postMessage({ runner, script }, '*', [scriptsEnd]);
    if (sandboxes.has(id)) document.body.append(frame);
  });
}
