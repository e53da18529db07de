import type { ComponentChildren } from 'preact';

export interface Column<Row> {
  readonly title: string;
  readonly cell: (row: Row) => ComponentChildren;
  readonly isNumber?: boolean;
  /** Its cell in the last row. */
  readonly total?: ComponentChildren;
}

interface Props<Row> {
  readonly label: string;
  readonly columns: readonly Column<Row>[];
  /** Unset while they are being read. */
  readonly rows: readonly Row[] | undefined;
  /** Keeps a row's links under the pointer and the focus when the rows change. */
  readonly idOf: (row: Row) => string;
  readonly empty: string;
  readonly children?: ComponentChildren;
}

/** In a narrow window each row becomes a block of labelled cells. */
export function Table<Row>({ label, columns, rows, idOf, empty, children }: Props<Row>) {
  const kindOf = ({ isNumber }: Column<Row>) => (isNumber ? 'number' : undefined);
  const cells = (content: (column: Column<Row>) => ComponentChildren) =>
    columns.map((column) => (
      <td key={column.title} class={kindOf(column)} data-label={column.title}>
        {content(column)}
      </td>
    ));
  return (
    <div class="card stack">
      {rows?.length ? (
        <table aria-label={label}>
          <thead>
            <tr>
              {columns.map((column) => (
                <th key={column.title} scope="col" class={kindOf(column)}>
                  {column.title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={idOf(row)}>{cells(({ cell }) => cell(row))}</tr>
            ))}
          </tbody>
          {columns.some(({ total }) => total) && (
            <tfoot>
              <tr>{cells(({ total }) => total)}</tr>
            </tfoot>
          )}
        </table>
      ) : (
        <p class="muted">{rows ? empty : 'Reading…'}</p>
      )}
      {children}
    </div>
  );
}
