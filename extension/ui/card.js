// One agent tab in the panel: a few lines, which open to its picture and its recent steps.

import { isStopped, needInTab, resumedAgents } from '../shared/needs.js';
import { button, iconButton, make, say, setText } from './dom.js';
import { Picture } from './picture.js';
import { RemoteInput } from './remote-input.js';
import { holdStill } from './steady.js';
import { describeStep, stepRow, stepsOf } from './steps.js';
import { mayLoosen, send } from './worker-port.js';

/** @import { TabEntry, ViewerUpdate } from '../shared/core-types.js' */
/** @import { Profile } from '../shared/types.js' */

/** `inFront` is set in Full view, which has one tab open. @typedef {{ profile: Profile, tab: TabEntry, inFront?: boolean }} ProfileTab */

/** In a window this wide, cards start open. */
const ROOMY_WIDTH = 700;

/** @param {number} untilMs */
function countdown(untilMs) {
  const seconds = Math.max(0, Math.ceil((untilMs - Date.now()) / 1000));
  return `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, '0')}`;
}

/** The stopped agent whose stop or handoff has left the tab with the owner. @param {ProfileTab} shown */
export function stoppedAgentOf({ profile, tab: { driver } }) {
  if (driver.kind !== 'owner' || driver.why === 'taken') return null;
  return driver.why === 'stop' || isStopped(profile.stops, driver.agent) ? driver.agent : null;
}

/** @param {TabEntry} tab */
export function siteOf({ url }) {
  return URL.parse(url)?.hostname || url;
}

/** @param {string} tab */
export function openFullView(tab) {
  return chrome.tabs.create({ url: `/ui/panel.html?tab=${encodeURIComponent(tab)}` });
}

/** @param {Profile} profile */
function describeFree({ stops }) {
  if (!stops.all) return say('free');
  const working = resumedAgents(stops).join(', ');
  return working ? say('freeFor', working) : say('freeOnceResumed');
}

/** @param {ProfileTab} shown */
function describeDriver({ profile, tab }) {
  const { driver } = tab;
  if (driver.kind === 'free') return tab.opened_by ? describeFree(profile) : say('sharedWithAgents');
  if (driver.kind === 'agent') return say('isDriving', driver.name);
  const stopped = stoppedAgentOf({ profile, tab });
  if (stopped) return say('isStopped', stopped);
  const need = needInTab(profile, tab);
  return need?.kind === 'handoff' ? need.title : say('youHaveControl');
}

/** Picks the card's colour. @param {ProfileTab} shown */
function toneOf({ profile, tab }) {
  if (needInTab(profile, tab)) return 'wanted';
  return stoppedAgentOf({ profile, tab }) || tab.state === 'crashed' ? 'stopped' : tab.driver.kind;
}

export class Card {
  title = make('span', { className: 'clipped' });
  site = make('span', { className: 'quiet clipped' });
  opener = make('button', { type: 'button', className: 'opener' }, this.title, this.site);
  state = make('span', { className: 'state' });
  driver = make('strong');
  lease = make('span', { className: 'quiet', role: 'timer' });
  queue = make('span', { className: 'quiet' });
  lastStep = make('p', { className: 'step clipped' });
  place = make('p', { className: 'quiet' });
  steps = make('ul', { className: 'steps', ariaLabel: say('recentSteps') });
  /** The steps that are listed, so that the list is left alone until they change. */
  listed = '';
  /** Whether the owner's work is in its picture. */
  isWorkedIn = false;

  /** @param {ProfileTab} shown */
  constructor(shown) {
    this.shown = shown;
    const tab = shown.tab.name;
    /** @param {'take_control' | 'return_to_agents' | 'show' | 'unshare' | 'close_tab'} name */
    const command = (name) => () => send(this.shown.profile, { do: name, tab });
    /** @param {'stop_agent' | 'resume_agent'} name */
    const aboutAgent = (name) => () => send(undefined, { do: name, agent: this.agent() });
    this.picture = new Picture(tab);
    this.remoteInput = new RemoteInput(this.picture, (input) => send(this.shown.profile, { do: 'drive', tab, input }));
    // Each has a column that its opposite never takes.
    this.buttons = {
      take: button('takeControl', command('take_control'), 'first'),
      giveBack: button('returnToAgents', command('return_to_agents'), 'primary second'),
      resume: button('resumeAgent', aboutAgent('resume_agent'), 'primary second'),
      stop: button('stopAgent', aboutAgent('stop_agent'), 'danger third'),
    };
    this.tools = {
      unshare: iconButton('stopSharing', '⊖', command('unshare')),
      show: iconButton('showTab', '↗', command('show')),
      enlarge: iconButton('fullView', '⤢', () => openFullView(tab)),
      close: iconButton('closeTab', '✕', command('close_tab')),
    };
    // A stopped agent's tab can go to the others, which is rare enough to be under the fold.
    this.passOn = button('returnToAgents', command('return_to_agents'), 'rare');
    this.details = make(
      'div',
      { className: 'details' },
      this.remoteInput.bar,
      this.picture.frame,
      this.place,
      this.steps,
      this.passOn,
    );
    const thumbnail = make('div', { className: 'thumbnail' }, this.picture.thumbnail, this.state);
    thumbnail.onclick = this.opener.onclick = () => holdStill(() => this.setOpen(this.details.hidden !== false));
    this.element = make(
      'article',
      { className: 'card tab', ariaLabel: tab, tabIndex: -1 },
      thumbnail,
      make('div', { className: 'heading' }, make('h3', {}, this.opener), ...Object.values(this.tools)),
      make('p', { className: 'clipped' }, this.driver, ' ', this.lease, ' ', this.queue),
      this.lastStep,
      make('div', { className: 'slots' }, ...Object.values(this.buttons)),
      this.details,
    );
    this.setOpen(shown.inFront ?? innerWidth >= ROOMY_WIDTH);
    this.listenForPointing();
  }

  /** @param {boolean} open */
  setOpen(open) {
    this.details.hidden = !open;
    this.opener.ariaExpanded = `${open}`;
  }

  /** During a `pick`, a click on the picture marks an element, and the wheel scrolls. */
  listenForPointing() {
    /** @param {MouseEvent} event @param {[number, number] | null} scroll */
    const point = (event, scroll) => {
      const { profile, tab } = this.shown;
      if (!tab.pick) return;
      event.preventDefault();
      send(profile, { do: 'point', tab: tab.name, ...this.picture.pointOf(event), scroll });
    };
    this.picture.image.addEventListener('click', (event) => point(event, null));
    this.picture.image.addEventListener('wheel', (event) => point(event, [event.deltaX, event.deltaY]), {
      passive: false,
    });
  }

  /** The agent that Stop agent and Resume agent are about. */
  agent() {
    const { driver, queue } = this.shown.tab;
    if (driver.kind === 'agent') return driver.name;
    return 'agent' in driver ? driver.agent : (queue[0] ?? '');
  }

  /** @param {ProfileTab} shown */
  update(shown) {
    const { profile, tab, inFront } = shown;
    const isDriven = profile.managed && tab.driver.kind === 'owner';
    const isWorkedIn = profile.managed && ((isDriven && !stoppedAgentOf(shown)) || tab.pick !== null);
    if (inFront !== this.shown.inFront) this.setOpen(inFront === true);
    else if (inFront === undefined && isWorkedIn && !this.isWorkedIn) this.setOpen(true);
    Object.assign(this, { shown, isWorkedIn });
    this.element.dataset.tone = toneOf(shown);
    this.showWords();
    this.showSteps();
    this.showButtons();
    this.remoteInput.setActive(isDriven);
    this.picture.element.classList.toggle('pointing', tab.pick !== null);
    if (tab.driver.kind !== 'agent' || tab.pick) this.picture.cursor.hidden = true;
  }

  showWords() {
    const { profile, tab } = this.shown;
    setText(this.title, tab.title || tab.name);
    setText(this.site, siteOf(tab));
    const marks = [
      tab.name,
      !profile.here && profile.name,
      tab.opener && say('popupOf', tab.opener),
      tab.private_to && say('private'),
      !tab.opened_by && say('shared'),
    ];
    setText(this.place, [...marks, tab.url.replace(/^https?:\/\//, '')].filter(Boolean).join(' · '));
    setText(this.state, say(`state_${tab.state}`));
    setText(this.driver, describeDriver(this.shown));
    const waiting = tab.queue.filter((agent) => !isStopped(profile.stops, agent)).join(', ');
    setText(this.queue, waiting && say('waiting', waiting));
    this.tick();
  }

  showSteps() {
    const { tab } = this.shown;
    const steps = stepsOf(tab);
    const [last] = steps;
    const who = last && last.agent !== this.agent() ? ` · ${last.agent}` : '';
    setText(this.lastStep, last ? describeStep(last) + who : say('noSteps'));
    this.lastStep.dataset.end = last?.end ?? '';
    const listed = JSON.stringify(steps);
    if (listed !== this.listed) this.steps.replaceChildren(...steps.map(stepRow));
    this.listed = listed;
  }

  showButtons() {
    const { profile, tab } = this.shown;
    const focused = /** @type {HTMLElement | null} */ (document.activeElement);
    const [held, stopped, agent] = [tab.driver.kind === 'owner', stoppedAgentOf(this.shown) !== null, this.agent()];
    const { take, giveBack, resume, stop } = this.buttons;
    take.hidden = held;
    giveBack.hidden = !held || stopped || !mayLoosen(profile);
    resume.hidden = !stopped || !mayLoosen(profile);
    stop.hidden = !agent || stopped || isStopped(profile.stops, agent);
    this.passOn.hidden = resume.hidden || profile.stops.all;
    const { show, enlarge, unshare, close } = this.tools;
    show.hidden = !profile.here || profile.managed;
    enlarge.hidden = !profile.managed || this.shown.inFront !== undefined;
    unshare.hidden = tab.opened_by !== null;
    close.hidden = !mayLoosen(profile);
    // A button that has just done its work gives way to its opposite, and the focus goes with it.
    if (focused?.hidden && this.element.contains(focused)) this.focus();
  }

  focus() {
    const { take, giveBack, resume } = this.buttons;
    ([take, giveBack, resume].find(({ hidden }) => !hidden) ?? this.element).focus({ preventScroll: true });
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
