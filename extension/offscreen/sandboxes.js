// Gives each script a sandboxed frame of its own, for as long as the worker keeps its port open.

chrome.runtime.onConnect.addListener((port) => {
  if (port.name !== 'sandbox' || port.sender?.origin !== location.origin) return;
  const frame = Object.assign(document.createElement('iframe'), { src: '/sandbox/index.html' });
  const { port1: toScript, port2: scriptsEnd } = new MessageChannel();
  toScript.onmessage = ({ data }) => port.postMessage(data);
  port.onMessage.addListener(async ({ script, answer }) => {
    if (answer) return toScript.postMessage(answer);
    const runner = await (await fetch('/sandbox/runner.js')).text();
    frame.onload = () => frame.contentWindow?.postMessage({ runner, script }, '*', [scriptsEnd]);
    document.body.append(frame);
  });
  port.onDisconnect.addListener(() => {
    toScript.close();
    frame.remove();
  });
});
