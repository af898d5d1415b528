// One agent tab in the panel.

import { button, make, say, setText } from './dom.js';
import { Picture } from './picture.js';
import { RemoteInput } from './remote-input.js';
import { send } from './worker-port.js';

/** @typedef {{ profile: import('../shared/types.js').Profile, tab: import('../shared/types.js').Tab }} ProfileTab */

/** @param {number} untilMs */
function countdown(untilMs) {
  const seconds = Math.max(0, Math.ceil((untilMs - Date.now()) / 1000));
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`;
}

/** @param {import('../shared/types.js').Driver} driver */
function describeDriver({ kind, name = '', why, agent = '' }) {
  if (kind === 'agent') return say('isDriving', name);
  if (kind !== 'owner') return say('free');
  if (why === 'handoff') return say('needsYou', agent);
  if (why === 'stop') return say('isStopped', agent);
  return say('youHaveControl');
}

/** Picks the card's colour. @param {import('../shared/types.js').Tab} tab */
function toneOf({ driver, reclaims, state }) {
  if (driver.why === 'handoff' || reclaims.length > 0) return 'wanted';
  if (driver.why === 'stop' || state === 'crashed') return 'stopped';
  return driver.kind;
}

/** @param {import('../shared/types.js').Tab['last_action']} action */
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
    const command = (/** @type {string} */ name) => () => send(this.shown.profile, { do: name, tab });
    const aboutAgent = (/** @type {string} */ name) => () => send(undefined, { do: name, agent: this.agent() });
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
    return driver.name ?? driver.agent ?? queue[0];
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
    setText(
      this.reason,
      tab.driver.reason ?? (tab.reclaims.length > 0 ? say('asksForTab', tab.reclaims.join(', ')) : ''),
    );
    setText(this.action, describeAction(tab.last_action));
    setText(this.queue, tab.queue.length > 0 ? say('waiting', tab.queue.join(', ')) : '');
    this.tick();
    this.remoteInput.setActive(held && profile.managed);
    if (tab.driver.kind !== 'agent') this.picture.cursor.hidden = true;

    // Another of the owner's browsers can be tightened from here, but not loosened.
    const mayLoosen = profile.here || profile.managed;
    const agent = this.agent() ?? '';
    const stopped =
      agent in profile.stops.agents ||
      (profile.stops.all && !profile.stops.resumed.includes(agent)) ||
      tab.driver.why === 'stop';
    const { take, giveBack, resume, stop, show, enlarge, unshare, close } = this.buttons;
    take.hidden = held;
    giveBack.hidden = !held || !mayLoosen;
    resume.hidden = tab.driver.why !== 'stop' || !mayLoosen;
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
    const { until_ms } = this.shown.tab.driver;
    setText(this.lease, until_ms ? say('leaseLeft', countdown(until_ms)) : '');
  }

  /** @param {import('../shared/types.js').Sight} sight */
  show(sight) {
    this.picture.show(sight);
    this.remoteInput.show(sight);
  }
}
