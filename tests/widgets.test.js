// Each verb works on what people mean by it, whatever the page has made that of.

import { test } from 'node:test';
import { servePackage } from './support/apps.js';
import { has, lacks } from './support/util.js';
import { checkWidgets, holds } from './support/widgets.js';

const VALUES = '[...document.querySelectorAll("input")].map((box) => box.value)';

const TYPING = {
  async 'a code goes into its boxes, however they pass the focus on'({ agent, show }) {
    for (const box of [
      '<input maxlength="1" oninput="setTimeout(() => nextSibling?.focus(), 50)">',
      '<input maxlength="1" value="0" onkeyup="value && nextSibling?.focus()">',
      '<input maxlength="1">',
      '<input style="width: 1em" oninput="setTimeout(() => nextSibling?.focus(), 50)">',
    ]) {
      await show(`<p>Code ${box.repeat(6)}</p>`);
      lacks(await agent.ok('type', 'Code', '481526'), 'not what was typed');
      await holds(agent, VALUES, [...'481526']);
    }
  },
  async 'a full field runs on only where the page passes the focus'({ agent, show }) {
    await show(`<p>Phone <input maxlength="3" oninput="value[2] && setTimeout(() => nextSibling.focus(), 50)"><input maxlength="4">
        <p>Zip <input maxlength="3"><input maxlength="4">`);
    lacks(await agent.ok('type', 'Phone', '5551234'), 'not what was typed');
    has(await agent.ok('type', 'Zip', '12345'), 'it holds "123"');
    await holds(agent, VALUES, ['555', '1234', '123', '']);
  },
  async 'it stops when the focus is taken, and the rest can be appended'({ agent, show }) {
    for (const [thief, steal] of [
      ['<input id="o">', 'o.focus()'],
      ['<iframe id="o" srcdoc="<input>"></iframe>', "o.contentDocument.querySelector('input').focus()"],
    ]) {
      await show(`<form><input aria-label="Name" onkeyup="value.length === 3 && ${steal}"></form>${thief}`);
      has(await agent.fails('not_actionable', 'type', 'Name', 'abcdef', '--submit'), 'typing stopped', 'value="abc"');
      await holds(agent, "(o.contentDocument?.querySelector('input') ?? o).value", '');
      await agent.ok('type', 'Name', 'def', '--append');
      await holds(agent, `${VALUES}[0]`, 'abcdef');
    }
  },
  async 'a field that loses the focus at its first letter leaves the next one alone'({ agent, show }) {
    await show('<input aria-label="Name" oninput="o.focus()"><input id="o" value="keep">');
    has(await agent.fails('not_actionable', 'type', 'Name', 'abcdef'), 'typing stopped');
    await holds(agent, VALUES, ['a', 'keep']);
  },
  async 'a field that rejects the text is shown with what the page said'({ agent, show }) {
    await show(
      `<input aria-label="Age" oninput="value = ''; why.textContent = 'Digits only'"><p id="why" role="alert"></p>`,
    );
    has(await agent.fails('not_actionable', 'type', 'Age', 'old'), 'Digits only');
  },
  async 'a field that is drawn anew at each key keeps the text coming'({ agent, show }) {
    await show(
      '<input aria-label="Name" onkeyup="const twin = cloneNode(); replaceWith(twin); twin.focus(); twin.selectionStart = 9">',
    );
    await agent.ok('type', 'Name', 'abcd');
    await holds(agent, VALUES, ['abcd']);
  },
  async 'a field that blocks Control+a is replaced all the same'({ agent, show }) {
    const blocks = 'onkeydown="return !event.ctrlKey && !event.metaKey"';
    await show(
      `<input id="f" aria-label="Line" value="OLD" ${blocks}><p id="e" contenteditable aria-label="Rich" ${blocks}>OLD</p>`,
    );
    await agent.ok('do', 'type Line ABC', 'type Line D --append', 'type Rich ABC');
    await holds(agent, '[f.value, e.textContent]', ['ABCD', 'ABC']);
  },
  async 'a field that moves its caret after it is selected is replaced all the same'({ agent, show }) {
    for (const listener of ['', 'onkeydown="0"']) {
      await show(`<input id="f" aria-label="Count" value="12" ${listener}>
        <script>f.onselect = () => f.value === '12' && f.setSelectionRange(2, 2)</script>`);
      await agent.ok('do', 'type Count 75');
      await holds(agent, 'f.value', '75');
    }
  },
  async 'the page hears of the change once, and the field keeps the focus'({ agent, show }) {
    await show(`<script>heard = []</script><input aria-label="Count" onchange="heard.push(value)" onblur="heard.push('left')">
        <input aria-label="Task" onchange="heard.push(value); value = ''">`);
    await agent.ok('type', 'Count', '3');
    await holds(agent, 'heard', ['3']);
    has(await agent.ok('type', 'Task', 'Shop'), 'it holds ""');
    await holds(agent, 'heard', ['3', 'left', 'Shop']);
  },
  async 'sliders and spin buttons are set by their keys'({ agent, show }) {
    const stepper = (id, role, max, steps) =>
      `<p id="${id}" role="${role}" tabindex="0" aria-label="${id}" aria-valuemin="0" aria-valuemax="${max}" aria-valuenow="10"
          onkeydown="ariaValueNow = Math.max(0, Math.min(${max}, +ariaValueNow + (${steps}[event.key] ?? 0))); return false">o</p>`;
    await show(
      stepper('level', 'slider', 100, '{ ArrowRight: 5, ArrowLeft: -5 }') +
        stepper('price', 'slider', 5000, '{ ArrowUp: 1, ArrowDown: -1, PageUp: 100, PageDown: -100 }') +
        stepper('seats', 'spinbutton', 12, '{ ArrowUp: -1, ArrowDown: 1 }'),
    );
    lacks(await agent.ok('do', 'type level 40', 'type price $1,207', 'type seats 7'), 'not what was typed');
    await holds(agent, '[level, price, seats].map((at) => at.ariaValueNow)', ['40', '1207', '7']);
    has(await agent.ok('type', 'level', '47'), 'it holds "45"');
    has(await agent.ok('type', 'seats', '99'), 'it holds "12"');
    for (const text of ['loud', '2,5', '5k'])
      has(await agent.fails('not_actionable', 'type', 'level', text), 'like 45');
  },
  async 'an element with an EditContext'({ agent, show }) {
    await show(`<div id="e" aria-label="Note">old</div><script>e.editContext = new EditContext({ text: 'old' });
        e.editContext.ontextupdate = () => { e.textContent = e.editContext.text }</script>`);
    lacks(await agent.ok('do', 'type Note new', 'type Note er --append'), 'not what was typed');
    await holds(agent, 'e.editContext.text', 'newer');
  },
};

const SELECTING = {
  async "Fomantic UI's dropdowns, which have no roles"({ agent, show, site }) {
    const [kit, jquery] = ['fomantic-ui-css', 'jquery'].map((name) => servePackage(site, name));
    const dropdown = (id, kind, item) =>
      `<div class="field"><label>${id}</label><div id="${id}" class="ui ${kind} dropdown"><div class="text">Choose</div><i class="dropdown icon"></i>
          <div class="menu">${['Red', 'Green', 'Blue'].map((text) => `<${item} class="item">${text}</${item.split(' ')[0]}>`).join('')}</div></div></div>`;
    const part = (name) =>
      `<link rel="stylesheet" href="${kit}/components/${name}.css"><script src="${kit}/components/${name}.js"></script>`;
    await show(`<script src="${jquery}/dist/jquery.js"></script>${part('transition')}${part('dropdown')}
        ${dropdown('Links', '', 'a href="#"')}${dropdown('Paint', 'search selection', 'div')}<script>$('.ui.dropdown').dropdown()</script>`);
    for (const id of ['Links', 'Paint']) {
      await agent.ok('select', id, 'Green');
      has(await agent.fails('not_found', 'select', id, 'Pink'), '"Red", "Green", "Blue"');
      await holds(agent, `['get text', 'is visible'].map((what) => $('#${id}').dropdown(what))`, ['Green', false]);
    }
  },
  async 'options that a server finds'({ agent, show, site }) {
    site.route(
      '/cities',
      ({ query }) => `<li role="option">${query.get('q')} North<li role="option">${query.get('q')}`,
    );
    await show(`<input id="c" role="combobox" aria-label="City" aria-controls="l"
          oninput="clearTimeout(this.t); this.t = setTimeout(async () => l.innerHTML = await (await fetch('/cities?q=' + value)).text(), 200)">
        <ul id="l" role="listbox" onclick="window.city = event.target.textContent; innerHTML = ''"></ul>`);
    await agent.ok('select', 'City', 'Porto');
    await holds(agent, 'city', 'Porto');
  },
  async 'a list that loads more as it is scrolled'({ agent, show }) {
    await show(`<button aria-haspopup="listbox" onclick="l.hidden = !l.hidden">Year</button>
        <div id="l" role="listbox" hidden style="height: 90px; overflow: auto" onclick="window.year = event.target.textContent; hidden = true"
          onscroll="scrollTop + 95 > scrollHeight && setTimeout(more, 50)"></div>
        <script>function more() { for (let n = 0; n < 10; n++) l.insertAdjacentHTML('beforeend', '<div role="option">' + (2000 + l.children.length)) } more()</script>`);
    await agent.ok('select', 'Year', '2034');
    await holds(agent, 'year', '2034');
  },
  async 'a list box that opens, and a dialog that its choice brings up'({ agent, show }) {
    await show(`<div id="w" role="listbox" aria-label="Size" aria-expanded="false" onclick="ariaExpanded = !(m.hidden = !m.hidden)">Choose
          <div id="m" hidden onclick="window.size = event.target.textContent"><div role="option">Small</div><div role="option">Large</div></div></div>
        <button aria-haspopup="menu" onclick="n.hidden = false">More</button><p></p>
        <div id="n" hidden style="position: absolute" onclick="hidden = true; d.showModal()"><p>Rename</p><p>Delete</p></div><dialog id="d">Sure?</dialog>`);
    await agent.ok('select', 'Size', 'Large');
    await agent.fails('not_found', 'select', 'Size', 'Huge');
    await agent.ok('select', 'More', 'Delete');
    await holds(agent, '[size, m.hidden, d.open]', ['Large', true, true]);
  },
  async 'a menu and suggestions with no ARIA at all'({ agent, show }) {
    await show(`<button onclick="m.hidden = !m.hidden">Colour</button>
      <ul id="m" hidden style="position: absolute" onclick="window.colour = event.target.textContent; hidden = true"><li>Red<li>Blue</ul>
      <p><label for="c">Town</label><input id="c" autocomplete="off" oninput="s.hidden = !value"></p>
      <div id="s" hidden style="position: absolute" onclick="window.town = event.target.textContent; hidden = true"><p>Paris<p>Porto</div>`);
    await agent.ok('do', 'select Colour Blue', 'select Town Porto');
    await holds(agent, '[colour, town]', ['Blue', 'Porto']);
  },
  async "a menu that opens in the page's flow"({ agent, show }) {
    await show(`<div tabindex="0" onclick="m.hidden = !m.hidden">Fruit</div>
      <ul id="m" hidden onclick="window.fruit = event.target.textContent; hidden = true"><li>Apple pie<li>Apple</ul>`);
    await agent.ok('select', 'Fruit', 'Apple');
    await holds(agent, 'fruit', 'Apple');
  },
  async 'a button that is no list is not clicked'({ agent, show }) {
    for (const next of ['', '<div hidden><b>Deleted</b><a>Undo</a></div>', '<div hidden><p>Deleted<p>Undo</div>']) {
      await show(`<button id="b" onclick="remove()">Delete</button>${next}`);
      await agent.fails('not_actionable', 'select', 'css=#b', 'All');
      await holds(agent, 'b.isConnected', true);
    }
  },
  async 'an option that the page ignores'({ agent, show }) {
    await show(`<button aria-haspopup="listbox" onclick="l.hidden = !l.hidden">Size</button>
        <div id="l" role="listbox" hidden><p role="option">Small<p role="option">Large</div>`);
    has(await agent.ok('select', 'Size', 'Large'), 'may have refused it');
  },
};

const POINTING = {
  async 'a box that only answers the wheel'({ agent, show }) {
    const box = `<div id="b" style="height: 300px; overflow: hidden" onwheel="scrollTop += event.deltaY; return false">
        <p style="height: 2000px; margin: 0">Log</p></div>`;
    await show(box);
    has(await agent.ok('scroll', 'down'), 'scrolled down');
    await holds(agent, 'b.scrollTop', 255);
    await agent.ok('scroll', 'bottom');
    has(await agent.ok('scroll', 'down'), 'could not scroll');
    await show(`${box}<p style="height: 3000px">`);
    await agent.ok('scroll', 'down', '--target', 'Log');
    await holds(agent, '[b.scrollTop, scrollY]', [255, 0]);
  },
  async 'a box that merely clips lets the page scroll'({ agent, show }) {
    await show(
      '<div style="height: 50px; overflow: hidden"><p style="height: 99px">Teaser</div><p style="height: 3000px">',
    );
    has(await agent.ok('scroll', 'bottom', '--target', 'Teaser'), 'to 100%');
  },
  async 'a page that is one frame'({ agent, show, site }) {
    const inner = site.page('<p style="height: 3000px">Inside', 'other.test');
    await show(`<iframe src="${inner}" style="width: 100%; height: 100vh"></iframe>`);
    has(await agent.ok('scroll', 'bottom'), 'to 100%');
    await holds(agent, 'scrollY', 0);
  },
  async 'files are dropped on a zone, and not on a page that only keeps them from opening'({ agent, show }) {
    const read = 'event.dataTransfer.files[0].text().then((text) => got.push(text)); return false';
    await show(`<script>got = []</script><div ondrop="${read}">Drop files here</div>
        <section ondragover="return false" ondrop="${read}"><p>Photos go here</p><button>Help</button></section>`);
    has(await agent.ok('upload', 'Drop files here', 'note.txt'), 'dropped "note.txt"');
    await agent.ok('upload', 'Photos go here', 'note.txt');
    await holds(agent, 'got', ['hello', 'hello']);
    for (const tag of ['button', 'p']) {
      await show(`<body ondragover="return false" ondrop="return false"><${tag}>Help</${tag}>`);
      has(await agent.fails('not_actionable', 'upload', 'Help', 'note.txt'), 'no file chooser');
    }
  },
  async 'a card that moves only after a long press'({ agent, show }) {
    for (const [ms, ...hold] of [[250], [700, '--hold', 0.9]]) {
      await show(`<p onpointerdown="timer = setTimeout(() => window.held = true, ${ms})" onpointermove="clearTimeout(window.timer)">Card</p>
          <p onpointerup="window.moved = window.held">Done</p>`);
      await agent.ok('drag', 'Card', 'Done', ...hold);
      await holds(agent, 'window.moved', true);
    }
  },
  async 'a full screenshot says when a box holds more'({ agent, show }) {
    await show(
      '<body style="margin: 0"><div style="height: 100vh; overflow: auto"><p style="height: 3000px">Long</div>',
    );
    const { text } = lacks(await agent.ok('screenshot', '--full'), 'whole page');
    has(await agent.ok('scroll', 'down', '--target', text.match(/Of \[(e\d+)/)[1]), 'scrolled down');
  },
};

test('widgets', (t) => checkWidgets(t, { ...TYPING, ...SELECTING, ...POINTING }));
