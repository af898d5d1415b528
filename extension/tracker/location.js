// While a location is emulated, the page gets it without a prompt, and never the device's own.

import { intercept } from './intercept.js';

/** Far above the ids of the browser's own watches. */
const FIRST_WATCH_ID = 1_000_000;

/** @type {[latitude: number, longitude: number] | null} */
let place = null;
let isIntercepting = false;
/** @type {Map<number, PositionCallback>} */
const watches = new Map();
let nextWatchId = FIRST_WATCH_ID;

export function hasLocation() {
  return place !== null;
}

/** @param {typeof place} emulated */
export function setLocation(emulated) {
  const hasMoved = `${emulated}` !== `${place}`;
  place = emulated;
  if (place && !isIntercepting) interceptLocation();
  if (hasMoved) watches.forEach(tell);
}

/** @param {PositionCallback} callback */
function tell(callback) {
  if (!place) return;
  const [latitude, longitude] = place;
  const unknown = { altitude: null, altitudeAccuracy: null, heading: null, speed: null };
  const position = { coords: { latitude, longitude, accuracy: 10, ...unknown }, timestamp: Date.now() };
  setTimeout(() => callback(/** @type {GeolocationPosition} */ (position)));
}

function interceptLocation() {
  isIntercepting = true;
  const api = Geolocation.prototype;
  intercept(api, 'getCurrentPosition', (original, self, args) =>
    place ? tell(args[0]) : Reflect.apply(original, self, args),
  );
  intercept(api, 'watchPosition', (original, self, args) => {
    if (!place) return Reflect.apply(original, self, args);
    watches.set(nextWatchId, args[0]);
    tell(args[0]);
    return nextWatchId++;
  });
  intercept(api, 'clearWatch', (original, self, args) =>
    watches.delete(args[0]) ? undefined : Reflect.apply(original, self, args),
  );
  intercept(Permissions.prototype, 'query', async (original, self, args) => {
    const status = await Reflect.apply(original, self, args);
    return place && args[0].name === 'geolocation'
      ? Object.defineProperty(status, 'state', { value: 'granted' })
      : status;
  });
}
