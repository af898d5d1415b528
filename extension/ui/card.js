// One agent tab in the panel.

import { button, make, say, setText } from './dom.js';
import { Picture } from './picture.js';
import { RemoteInput } from './remote-input.js';
import { send } from './worker-port.js';

/** @import { Driver, TabEntry, ViewerUpdate } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** @typedef {{ profile: Profile, tab: TabEntry }} ProfileTab */

/** @param {number} untilMs */
function countdown(untilMs) {
  const seconds = Math.max(0, Math.ceil((untilMs - Date.now()) / 1000));
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`;
}

/** @param {Driver} driver */
function describeDriver(driver) {
  if (driver.kind === 'free') return say('free');
  if (driver.kind === 'agent') return say('isDriving', driver.name);
  if (driver.why === 'handoff') return say('needsYou', driver.agent);
  if (driver.why === 'stop') return say('isStopped', driver.agent);
  return say('youHaveControl');
}

/** The agent whose stop has left the tab with the owner. @param {Driver} driver */
export function stoppedAgentOf(driver) {
  return driver.kind === 'owner' && driver.why === 'stop' ? driver.agent : null;
}

/** Why an agent needs the owner, or the tab. @param {TabEntry} tab */
function requestIn({ driver, reclaims }) {
  if (driver.kind === 'owner' && driver.why === 'handoff') return driver.reason;
  return reclaims.length > 0 ? say('asksForTab', reclaims.join(', ')) : null;
}

/** Picks the card's colour. @param {TabEntry} tab */
function toneOf(tab) {
  if (requestIn(tab) !== null) return 'wanted';
  if (stoppedAgentOf(tab.driver) || tab.state === 'crashed') return 'stopped';
  return tab.driver.kind;
}

/** @param {TabEntry['last_action']} action */
function describeAction(action) {
  if (!action) return '';
  const words = say(`did_${action.verb}`) || action.verb;
  return action.target ? `${words} “${action.target}”` : words;
}

export class Card {
  title = make('h3');
  place = make('p', { className: 'quiet clipped' });
  state = make('span', { className: 'pill' });
  driver = make('strong');
  lease = make('span', { className: 'quiet', role: 'timer' });
  action = make('p', { className: 'clipped' });
  queue = make('p', { className: 'quiet' });
  reason = make('p', { className: 'reason' });

  /** @param {ProfileTab} shown */
  constructor(shown) {
    this.shown = shown;
    const tab = shown.tab.name;
    /** @param {'return_to_agents' | 'show' | 'unshare' | 'close_tab'} name */
    const command = (name) => () => send(this.shown.profile, { do: name, tab });
    /** @param {'stop_agent' | 'resume_agent'} name */
    const aboutAgent = (name) => () => send(undefined, { do: name, agent: this.agent() });
    this.picture = new Picture(tab);
    this.remoteInput = new RemoteInput(this.picture, (input) => send(this.shown.profile, { do: 'drive', tab, input }));
    this.buttons = {
      take: button('takeControl', () => this.takeControl(), 'primary'),
      giveBack: button('returnToAgents', command('return_to_agents'), 'primary'),
      resume: button('resumeAgent', aboutAgent('resume_agent')),
      stop: button('stopAgent', aboutAgent('stop_agent'), 'danger'),
      show: button('showTab', command('show')),
      enlarge: button('fullView', () => chrome.tabs.create({ url: `/ui/panel.html?tab=${encodeURIComponent(tab)}` })),
      unshare: button('stopSharing', command('unshare')),
      close: button('closeTab', command('close_tab')),
    };
    this.element = make(
      'article',
      { className: 'card', ariaLabel: tab, tabIndex: -1 },
      make('div', { className: 'row spread' }, this.title, this.state),
      this.place,
      this.reason,
      this.remoteInput.bar,
      this.remoteInput.dialog,
      this.picture.element,
      make('p', { className: 'row spread' }, this.driver, this.lease),
      this.action,
      this.queue,
      make('div', { className: 'row' }, ...Object.values(this.buttons)),
    );
  }

  /** The agent that Stop agent and Resume agent are about. */
  agent() {
    const { driver, queue } = this.shown.tab;
    if (driver.kind === 'agent') return driver.name;
    return 'agent' in driver ? driver.agent : (queue[0] ?? '');
  }

  async takeControl() {
    const { profile, tab } = this.shown;
    await send(profile, { do: 'take_control', tab: tab.name });
  }

  /** @param {ProfileTab} shown */
  update(shown) {
    this.shown = shown;
    const { profile, tab } = shown;
    const held = tab.driver.kind === 'owner';
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    this.element.dataset.tone = toneOf(tab);
    setText(this.title, tab.title || tab.name);
    const marks = [
      tab.title && tab.name,
      !profile.here && profile.name,
      tab.private_to && say('private'),
      !tab.opened_by && say('shared'),
    ];
    setText(this.place, [...marks, tab.url.replace(/^https?:\/\//, '')].filter(Boolean).join(' · '));
    setText(this.state, say(`state_${tab.state}`));
    setText(this.driver, describeDriver(tab.driver));
    setText(this.reason, requestIn(tab) ?? '');
    setText(this.action, describeAction(tab.last_action));
    setText(this.queue, tab.queue.length > 0 ? say('waiting', tab.queue.join(', ')) : '');
    this.tick();
    this.remoteInput.setActive(held && profile.managed);
    if (tab.driver.kind !== 'agent') this.picture.cursor.hidden = true;

    // Another of the owner's browsers can be tightened from here, but not loosened.
    const mayLoosen = profile.here || profile.managed;
    const agent = this.agent();
    const stopped =
      agent in profile.stops.agents ||
      (profile.stops.all && !profile.stops.resumed.includes(agent)) ||
      stoppedAgentOf(tab.driver) !== null;
    const { take, giveBack, resume, stop, show, enlarge, unshare, close } = this.buttons;
    take.hidden = held;
    giveBack.hidden = !held || !mayLoosen;
    resume.hidden = !stoppedAgentOf(tab.driver) || !mayLoosen;
    stop.hidden = !agent || stopped;
    show.hidden = !profile.here || profile.managed;
    enlarge.hidden = !profile.managed || location.search !== '';
    unshare.hidden = tab.opened_by !== null;
    close.hidden = !mayLoosen;
    // A button that has just done its work gives way to its opposite, and the focus goes with it.
    if (focused?.hidden && this.element.contains(focused))
      ([take, giveBack].find(({ hidden }) => !hidden) ?? this.element).focus();
  }

  tick() {
    const { driver } = this.shown.tab;
    setText(this.lease, driver.kind === 'agent' ? say('leaseLeft', countdown(driver.until_ms)) : '');
  }

  /** @param {ViewerUpdate} update */
  show(update) {
    this.picture.show(update);
    this.remoteInput.show(update);
  }
}
