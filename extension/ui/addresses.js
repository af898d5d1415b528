// Where held managed tabs really are. The fleet has the address from before the hold, which is all that agents may know.

/** @import { TabEntry } from '../shared/core-types.js' */
/** @import { Fleet } from '../shared/types.js' */

/** Each held managed tab, with its address once a viewer has been told it. @type {Map<string, string | undefined>} */
let addresses = new Map();
/** A panel is told only of the tabs that it has on screen, so the owner's panels tell each other. */
const otherPanels = new BroadcastChannel('addresses');
let onChange = () => {};

/** @param {string} tab @param {string} url */
function learn(tab, url) {
  if (!addresses.has(tab) || addresses.get(tab) === url) return;
  addresses.set(tab, url);
  onChange();
}

/** @param {string} tab @param {string} url */
export function noteAddress(tab, url) {
  otherPanels.postMessage({ tab, url });
  learn(tab, url);
}

/** @param {() => void} listener */
export function onAddressChange(listener) {
  onChange = listener;
  otherPanels.onmessage = ({ data }) => learn(data.tab, data.url);
}

/** @param {TabEntry} tab @returns {TabEntry} */
function withAddress(tab) {
  const url = addresses.get(tab.name);
  if (!url) return tab;
  // The title is from before the hold too.
  const isSamePage = url.split(/[?#]/)[0] === tab.url.split(/[?#]/)[0];
  return { ...tab, url, title: isSamePage ? tab.title : '' };
}

/** Also forgets the addresses of holds that have ended. @param {Fleet} fleet @returns {Fleet} */
export function withAddresses(fleet) {
  const managedTabs = fleet.profiles.flatMap(({ managed, tabs }) => (managed ? tabs : []));
  const held = managedTabs.filter(({ driver }) => driver.kind === 'owner');
  addresses = new Map(held.map(({ name }) => [name, addresses.get(name)]));
  return { ...fleet, profiles: fleet.profiles.map((profile) => ({ ...profile, tabs: profile.tabs.map(withAddress) })) };
}
