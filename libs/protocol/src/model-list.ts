type ListDialect = 'chat' | 'anthropic';

// A route has no date of release, and both APIs ask for one.
const CREATED = 0;
const CREATED_AT = new Date(CREATED).toISOString();

function describe(id: string, dialect: ListDialect) {
  return dialect === 'chat'
    ? { id, object: 'model', created: CREATED, owned_by: 'seawall' }
    : { type: 'model', id, display_name: id, created_at: CREATED_AT, lifecycle: 'active' };
}

export function encodeModel(name: string, dialect: ListDialect): string {
  return JSON.stringify(describe(name, dialect));
}

export function encodeModelList(names: readonly string[], dialect: ListDialect): string {
  const data = names.map((name) => describe(name, dialect));
  return JSON.stringify(
    dialect === 'chat'
      ? { object: 'list', data }
      : { data, has_more: false, first_id: names[0] ?? null, last_id: names.at(-1) ?? null },
  );
}
