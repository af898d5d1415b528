// The sandboxed frame only starts the worker. It could navigate, so no agent's code runs here.

addEventListener(
  'message',
  ({ data: { runner, script }, ports }) => {
    new Worker(URL.createObjectURL(new Blob([runner], { type: 'text/javascript' }))).postMessage(script, [...ports]);
  },
  { once: true },
);
