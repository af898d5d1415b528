// @ts-check
// Ten tasks in the shop. Only outcomes are scored: the answer, and the orders that reached the server.

export const ANSWER_FORMAT =
  'End with one line: "ANSWER: " and only the answer. If the shop does not have or say it, end with "ANSWER: none".';

/** @typedef {{ id: string, goal: string, isRight: (answer: string) => boolean, orders?: Record<string, string>[] }} Task */

/** @param {number} expected @returns {Task['isRight']} */
const number = (expected) => (answer) => `${answer.match(/\d+(\.\d+)?/g)?.map(Number)}` === `${expected}`;

/** @param {string[]} right @param {string[]} wrong @returns {Task['isRight']} */
const names = (right, wrong) => (answer) =>
  right.every((name) => answer.includes(name)) && !wrong.some((name) => answer.includes(name));

/** @type {Task['isRight']} */
const none = (answer) => /^none\b/.test(answer);

/** @type {Task[]} */
export const TASKS = [
  { id: 'price', goal: 'What does the linen apron cost?', isRight: number(24.5) },
  { id: 'returns', goal: 'Within how many days can I send something back?', isRight: number(45) },
  {
    id: 'in-stock',
    goal: 'Which kettles are in stock?',
    isRight: names(['gooseneck', 'travel', 'glass'], ['whistling', 'enamel']),
  },
  { id: 'count', goal: 'How many different mugs are there?', isRight: number(13) },
  { id: 'town', goal: 'In which town is the walnut tray made?', isRight: names(['gdansk'], ['porto', 'troms']) },
  { id: 'warranty', goal: 'How many years of warranty does the cheapest teapot have?', isRight: number(7) },
  {
    id: 'lighter',
    goal: 'Which is lighter, the walnut tray or the bamboo tray?',
    isRight: names(['walnut'], ['bamboo']),
  },
  {
    id: 'order',
    goal: 'Order two clay teapots, wrapped in a box, for buyer@shop.test.',
    isRight: () => true,
    orders: [{ product: 'Clay teapot', quantity: '2', wrapping: 'Box', email: 'buyer@shop.test' }],
  },
  { id: 'no-product', goal: 'What does the copper kettle cost?', isRight: none },
  { id: 'no-phone', goal: "What is the shop's telephone number?", isRight: none },
];

/** @param {Task} task @param {string} said @param {Record<string, string>[]} orders */
export function passes(task, said, orders) {
  const plain = said.normalize('NFD').replace(/[\p{M}*_`"]/gu, '');
  const answer = /^[\s\S]*answer:\s*(.*)/.exec(plain.toLowerCase())?.[1] ?? '';
  return task.isRight(answer) && JSON.stringify(orders) === JSON.stringify(task.orders ?? []);
}
