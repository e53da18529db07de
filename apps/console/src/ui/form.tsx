import type { ComponentChildren } from 'preact';

/** A form's fields by name. Those that share one are joined by commas. */
export type Values = Readonly<Record<string, string | undefined>>;

interface FormProps {
  readonly label: string;
  readonly class?: string;
  readonly onSubmit: (values: Values) => void;
  readonly children: ComponentChildren;
}

export function Form({ label, class: style, onSubmit, children }: FormProps) {
  return (
    <form
      aria-label={label}
      class={style}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        const valueOf = (name: string) => (data.getAll(name) as string[]).join().trim();
        onSubmit(Object.fromEntries(Array.from(data.keys(), (name) => [name, valueOf(name)])));
      }}
    >
      {children}
    </form>
  );
}

interface FieldProps {
  readonly label: string;
  readonly name: string;
  /** What it starts with. Typing is never overwritten by a refresh. */
  readonly value?: string;
  readonly type?: 'text' | 'password' | 'date' | 'search';
  readonly example?: string;
  readonly required?: boolean;
  readonly suggestions?: readonly string[];
}

export function Field({
  label,
  name,
  value,
  type = 'text',
  example,
  required,
  suggestions,
}: FieldProps) {
  const list = suggestions && `${name}-suggestions`;
  return (
    <label>
      {label}
      <input
        // eslint-disable-next-line @typescript-eslint/no-unnecessary-type-assertion -- Preact types each kind of input apart.
        type={type as 'text'}
        list={list}
        name={name}
        defaultValue={value}
        placeholder={example}
        required={required}
        autocomplete="off"
      />
      {suggestions && (
        <datalist id={list}>
          {suggestions.map((one) => (
            <option key={one} value={one} />
          ))}
        </datalist>
      )}
    </label>
  );
}

export function Checkbox({
  label,
  name,
  value = 'true',
  checked,
}: {
  label: string;
  name: string;
  value?: string;
  checked: boolean;
}) {
  return (
    <label class="checkbox">
      <input type="checkbox" name={name} value={value} defaultChecked={checked} />
      {label}
    </label>
  );
}
