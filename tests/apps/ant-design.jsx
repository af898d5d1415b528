import {
  AutoComplete,
  Button,
  DatePicker,
  Form,
  Input,
  InputNumber,
  Modal,
  message,
  Select,
  Slider,
  Table,
  Tree,
  Upload,
} from 'antd';
import { CITIES, FRUITS, keep, mount, ROWS, useKept } from './kit.jsx';

const optionsOf = (labels) => labels.map((label, value) => ({ label, value }));
const FOLDERS = [{ key: 'docs', title: 'Documents', children: [{ key: 'tax', title: 'Taxes' }] }];
const COLUMNS = [
  { title: 'Name', dataIndex: 'name', width: 200 },
  { title: 'Action', width: 200, render: (_, { id }) => <Button onClick={() => keep('row', id)}>Edit</Button> },
];

function App() {
  const [open, setOpen] = useKept('open', false);
  const field = (label, control) => (
    <Form.Item label={label} name={label.toLowerCase()}>
      {control}
    </Form.Item>
  );
  const save = () => {
    setOpen(false);
    message.success('Order saved');
  };
  return (
    <Form style={{ width: 600 }} onValuesChange={(changed) => Object.assign(window.state, changed)}>
      {field('Fruit', <Select options={optionsOf(FRUITS)} />)}
      {field('City', <Select options={optionsOf(CITIES)} />)}
      {field('Home', <Select showSearch={{ optionFilterProp: 'label' }} options={optionsOf(CITIES)} />)}
      {field('Toppings', <Select mode="multiple" options={optionsOf(FRUITS)} />)}
      {field(
        'Snack',
        <AutoComplete showSearch={{ filterOption: true }} options={FRUITS.map((value) => ({ value }))} />,
      )}
      {field('Day', <DatePicker />)}
      {field('Volume', <Slider ariaLabelForHandle="Volume" />)}
      {field('Guests', <InputNumber />)}
      {field('Code', <Input.OTP />)}
      <Tree
        treeData={FOLDERS}
        checkable
        onCheck={(keys) => keep('ticked', keys)}
        onSelect={([key]) => keep('folder', key)}
      />
      <Upload.Dragger beforeUpload={({ name }) => keep('file', name) ?? false}>Drop a receipt here</Upload.Dragger>
      <Table virtual rowKey="id" pagination={false} scroll={{ x: 400, y: 200 }} columns={COLUMNS} dataSource={ROWS} />
      <Button onClick={() => setOpen(true)}>Review</Button>
      <Modal title="Your order" open={open} onOk={save} onCancel={() => setOpen(false)}>
        {field('Gift', <Select options={optionsOf(FRUITS)} />)}
      </Modal>
    </Form>
  );
}

mount(<App />);
