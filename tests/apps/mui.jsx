import { Autocomplete, Button, Dialog, DialogTitle, MenuItem, Slider, Snackbar, Stack, TextField } from '@mui/material';
import { DataGrid } from '@mui/x-data-grid';
import { DesktopDatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import { SimpleTreeView, TreeItem } from '@mui/x-tree-view';
import { CITIES, FRUITS, keep, mount, ROWS, useKept } from './kit.jsx';

function Choice({ label, multiple }) {
  const [value, setValue] = useKept(label.toLowerCase(), multiple ? [] : '');
  return (
    <TextField
      select
      label={label}
      value={value}
      slotProps={{ select: { multiple } }}
      onChange={({ target }) => setValue(target.value)}
    >
      {FRUITS.map((fruit) => (
        <MenuItem key={fruit} value={fruit}>
          {fruit}
        </MenuItem>
      ))}
    </TextField>
  );
}

function App() {
  const [open, setOpen] = useKept('open', false);
  const [saved, setSaved] = useKept('saved', false);
  const save = () => {
    setOpen(false);
    setSaved(true);
  };
  return (
    <Stack spacing={2} sx={{ width: 600 }}>
      <Choice label="Fruit" />
      <Choice label="Toppings" multiple />
      <Autocomplete
        options={CITIES}
        onChange={(_, city) => keep('city', city)}
        renderInput={(props) => <TextField {...props} label="City" />}
      />
      <LocalizationProvider dateAdapter={AdapterDayjs}>
        <DesktopDatePicker label="Arrival" onChange={(day) => keep('day', day?.format('YYYY-MM-DD'))} />
      </LocalizationProvider>
      <Slider aria-label="Volume" onChange={(_, volume) => keep('volume', volume)} />
      <SimpleTreeView onSelectedItemsChange={(_, id) => keep('folder', id)}>
        <TreeItem itemId="docs" label="Documents">
          <TreeItem itemId="tax" label="Taxes" />
        </TreeItem>
      </SimpleTreeView>
      <Button component="label">
        Add receipt
        <input type="file" hidden onChange={({ target }) => keep('file', target.files[0].name)} />
      </Button>
      <div style={{ height: 320 }}>
        <DataGrid
          aria-label="People"
          rows={ROWS}
          columns={[{ field: 'name', width: 200 }]}
          onRowClick={({ id }) => keep('row', id)}
        />
      </div>
      <Button onClick={() => setOpen(true)}>Review</Button>
      <Dialog open={open} onClose={() => setOpen(false)}>
        <DialogTitle>Your order</DialogTitle>
        <Choice label="Gift" />
        <Button onClick={save}>OK</Button>
      </Dialog>
      <Snackbar open={saved} message="Order saved" />
    </Stack>
  );
}

mount(<App />);
