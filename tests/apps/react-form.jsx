import IMask from 'imask';
import { useState } from 'react';
import { createRoot } from 'react-dom/client';

const masked = new WeakSet();

function mask(input) {
  if (input && !masked.has(input)) IMask(input, { mask: '(000) 000-0000' });
  if (input) masked.add(input);
}

function Form() {
  const [order, setOrder] = useState({ name: 'old', code: '', day: '', level: '0', size: 'S', gift: false, rating: 0 });
  const [saved, setSaved] = useState('');
  const bind = (name, clean = (value) => value) => ({
    value: order[name],
    onChange: ({ target }) => setOrder({ ...order, [name]: clean(target.value) }),
  });
  const submit = async (event) => {
    event.preventDefault();
    await fetch('/saved', { method: 'POST', body: JSON.stringify({ ...order, phone: event.target.phone.value }) });
    setSaved(`Thanks, ${order.name}`);
  };
  return (
    <form onSubmit={submit}>
      <label>
        Name <input {...bind('name')} />
      </label>
      <label>
        Code <input {...bind('code', (value) => value.toUpperCase())} />
      </label>
      <label>
        Phone <input name="phone" ref={mask} />
      </label>
      <label>
        Day <input type="date" {...bind('day')} />
      </label>
      <label>
        Level <input type="range" {...bind('level')} />
      </label>
      <label>
        Size{' '}
        <select {...bind('size')}>
          <option>S</option>
          <option>L</option>
        </select>
      </label>
      <label>
        <input
          type="checkbox"
          checked={order.gift}
          onChange={({ target }) => setOrder({ ...order, gift: target.checked })}
        />{' '}
        Gift
      </label>
      {/* biome-ignore lint/a11y: real pages do this, and it must be found */}
      <div onClick={() => setOrder({ ...order, rating: 5 })}>Five stars</div>
      <button type="submit">Order</button>
      <p>{saved}</p>
    </form>
  );
}

createRoot(document.body.appendChild(document.createElement('div'))).render(<Form />);
