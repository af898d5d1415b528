// Radix Themes has no autocomplete, date picker or upload, so those are what kits built on Radix use for them.

import { Button, Dialog, DropdownMenu, Flex, Popover, ScrollArea, Select, Slider, Theme } from '@radix-ui/themes';
import { Command } from 'cmdk';
import { unstable_OneTimePasswordField as Code, Collapsible, Toast } from 'radix-ui';
import { useState } from 'react';
import { DayPicker } from 'react-day-picker';
import { useDropzone } from 'react-dropzone';
import { CITIES, FRUITS, keep, mount, ROWS, useKept } from './kit.jsx';

function Choice({ label, options }) {
  return (
    <Select.Root onValueChange={(value) => keep(label.toLowerCase(), value)}>
      <Select.Trigger aria-label={label} placeholder="Choose" />
      <Select.Content>
        {options.map((option) => (
          <Select.Item key={option} value={option}>
            {option}
          </Select.Item>
        ))}
      </Select.Content>
    </Select.Root>
  );
}

/** A button whose popover closes once `children` has been given a value. */
function Picker({ label, role, children }) {
  const [open, setOpen] = useState(false);
  const pick = (value) => {
    keep(label.toLowerCase(), value);
    setOpen(false);
  };
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger>
        <Button role={role} aria-label={label}>
          {label}
        </Button>
      </Popover.Trigger>
      <Popover.Content>{children(pick)}</Popover.Content>
    </Popover.Root>
  );
}

function People() {
  const [first, setFirst] = useState(0);
  return (
    <ScrollArea style={{ height: 150 }} onScroll={({ target }) => setFirst(Math.floor(target.scrollTop / 30))}>
      <div style={{ height: 30 * ROWS.length, paddingTop: 30 * first, boxSizing: 'border-box' }}>
        {ROWS.slice(first, first + 6).map(({ id, name }) => (
          <button type="button" key={id} style={{ display: 'block', height: 30 }} onClick={() => keep('row', id)}>
            {name}
          </button>
        ))}
      </div>
    </ScrollArea>
  );
}

function App() {
  const [saved, setSaved] = useKept('saved', false);
  const zone = useDropzone({ noClick: true, onDrop: ([file]) => keep('file', file.name) });
  return (
    <Flex direction="column" gap="3" width="600px">
      <Choice label="Fruit" options={FRUITS} />
      <Choice label="City" options={CITIES.slice(0, 60)} />
      <Picker label="Home" role="combobox">
        {(pick) => (
          <Command>
            <Command.Input placeholder="Search" />
            <Command.List style={{ maxHeight: 150, overflow: 'auto' }}>
              {CITIES.slice(0, 60).map((city) => (
                <Command.Item key={city} onSelect={pick}>
                  {city}
                </Command.Item>
              ))}
            </Command.List>
          </Command>
        )}
      </Picker>
      <DropdownMenu.Root>
        <DropdownMenu.Trigger>
          <Button>Sort</Button>
        </DropdownMenu.Trigger>
        <DropdownMenu.Content>
          <DropdownMenu.Item onSelect={() => keep('sort', 'new')}>Newest</DropdownMenu.Item>
        </DropdownMenu.Content>
      </DropdownMenu.Root>
      <Picker label="Day">
        {(pick) => <DayPicker mode="single" defaultMonth={new Date(2025, 2)} onSelect={(day) => pick(day.getDate())} />}
      </Picker>
      <span>Volume</span>
      <Slider defaultValue={[10]} onValueChange={([volume]) => keep('volume', volume)} />
      <Code.Root aria-label="Code" onValueChange={(code) => keep('code', code)}>
        {[1, 2, 3, 4, 5, 6].map((key) => (
          <Code.Input key={key} style={{ width: 24 }} />
        ))}
      </Code.Root>
      <Collapsible.Root>
        <Collapsible.Trigger>Documents</Collapsible.Trigger>
        <Collapsible.Content>
          <Button onClick={() => keep('folder', 'tax')}>Taxes</Button>
        </Collapsible.Content>
      </Collapsible.Root>
      <div {...zone.getRootProps()}>Drop a receipt here</div>
      <People />
      <Dialog.Root onOpenChange={(open) => keep('open', open)}>
        <Dialog.Trigger>
          <Button>Review</Button>
        </Dialog.Trigger>
        <Dialog.Content>
          <Dialog.Title>Your order</Dialog.Title>
          <Choice label="Gift" options={FRUITS} />
          <Dialog.Close>
            <Button onClick={() => setSaved(true)}>OK</Button>
          </Dialog.Close>
        </Dialog.Content>
      </Dialog.Root>
      <Toast.Provider duration={600_000}>
        <Toast.Root open={saved}>Order saved</Toast.Root>
        <Toast.Viewport />
      </Toast.Provider>
    </Flex>
  );
}

mount(
  <Theme>
    <App />
  </Theme>,
);
