// What is known of every profile: of this one by the core's word, which needs no hub, and of the others by the hub's.

/** @import { HubStatus, LessonView, ProfileView, ShowFleet, ShowLesson, ShowOwnProfile } from '../shared/core-types.js' */
/** @import { Fleet } from '../shared/types.js' */

/** Changes that come this close together are published as one. */
const PUBLISH_MS = 20;

/** @type {ProfileView | null} */
let own = null;
/** @type {HubStatus} */
let hub = { version: null, error: null };
/** @type {ShowFleet} */
let hubsView = { you: '', profiles: [] };
/** @type {LessonView | null} */
let lesson = null;
/** @type {((fleet: Fleet) => void)[]} */
const listeners = [];
let publishing = false;

/** Null until the core has started. @returns {Fleet | null} */
export function currentFleet() {
  if (!own) return null;
  const { you, profiles } = hubsView;
  const listed = profiles.find(({ name }) => name === you);
  const here = {
    ...own,
    name: you,
    is_default: listed?.is_default ?? false,
    secrets: listed?.secrets ?? [],
    here: true,
  };
  const others = hub.version ? profiles.filter((profile) => profile !== listed) : [];
  return { hub, profiles: [here, ...others], lesson };
}

/** @param {(fleet: Fleet) => void} listener */
export function onFleetChange(listener) {
  listeners.push(listener);
}

function publish() {
  if (publishing) return;
  publishing = true;
  setTimeout(() => {
    publishing = false;
    const fleet = currentFleet();
    if (fleet) for (const listener of listeners) listener(fleet);
  }, PUBLISH_MS);
}

/** @param {ShowOwnProfile} params */
export function showOwnProfile(params) {
  own = params.profile;
  hub = params.hub;
  publish();
}

/** @param {ShowFleet} params */
export function showFleet(params) {
  hubsView = params;
  publish();
}

/** @param {ShowLesson} params */
export function showLesson(params) {
  lesson = params.lesson;
  publish();
}
