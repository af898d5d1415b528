// What the pages of the component kits share. A test reads `window.state`.

import { useState } from 'react';
import { createRoot } from 'react-dom/client';

window.state = {};

export const FRUITS = ['Apple', 'Banana', 'Cherry'];
export const CITIES = Array.from({ length: 300 }, (_, index) => `City ${index}`);
export const ROWS = Array.from({ length: 500 }, (_, id) => ({ id, name: `Person ${id}` }));

export function useKept(key, initial) {
  const [value, setValue] = useState(initial);
  window.state[key] = value;
  return [value, setValue];
}

export function keep(key, value) {
  window.state[key] = value;
}

export function mount(app) {
  createRoot(document.body.appendChild(document.createElement('div'))).render(app);
}
