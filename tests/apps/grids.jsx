// Grids that draw only what is in view. Some of their rows are equal.

import { DataGrid } from '@mui/x-data-grid';
import { Table } from 'antd';
import { mount } from './kit.jsx';
import { LEDGER, LEDGER_COLUMNS } from './ledger.js';

const rows = LEDGER.map((cells, id) => ({ id, ...cells }));

mount(
  <>
    <h2>Ant Design</h2>
    <Table
      virtual
      rowKey="id"
      pagination={false}
      scroll={{ x: 1000, y: 500 }}
      dataSource={rows}
      columns={LEDGER_COLUMNS.slice(0, 3).map((title, dataIndex) => ({ title, dataIndex, width: 200 }))}
    />
    <h2>MUI</h2>
    <div style={{ height: 500, width: 500 }}>
      <DataGrid
        rows={rows.slice(0, 40)}
        initialState={{ pagination: { paginationModel: { pageSize: 25 } } }}
        columns={LEDGER_COLUMNS.map((headerName, index) => ({ headerName, field: `${index}`, width: 200 }))}
      />
    </div>
  </>,
);
