import type { ComponentChildren, VNode } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

interface FormProps {
  /** Gets the values by the `name` of each control. */
  onSubmit: (values: FormData) => void;
  class?: string;
  children: ComponentChildren;
}

export function Form({ onSubmit, class: className = 'stack', children }: FormProps): VNode {
  return (
    <form
      class={className}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(new FormData(event.currentTarget));
      }}
    >
      {children}
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: ComponentChildren;
  /** Shown below the control, which takes the focus. */
  error?: string | undefined;
}

function hintOf(id: string, hint: ComponentChildren): VNode | null {
  if (!hint) return null;
  return (
    <p id={`${id}-hint`} class="hint">
      {hint}
    </p>
  );
}

interface ControlProps {
  id: string;
  'aria-describedby': string | undefined;
  'aria-invalid': true | undefined;
}

/** Labels any control: `<Field label="Chain">{(props) => <select {...props} />}</Field>`. */
export function Field(props: Labelled & { children: (control: ControlProps) => VNode }): VNode {
  const { label, hint, error, children } = props;
  const id = useId();
  const field = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (error) field.current?.querySelector<HTMLElement>('input, select, textarea')?.focus();
  }, [error]);
  const notes = [error && `${id}-error`, hint && `${id}-hint`].filter(Boolean) as string[];
  return (
    <div class="field stack tight" ref={field}>
      <label for={id}>{label}</label>
      {children({
        id,
        'aria-describedby': notes.join(' ') || undefined,
        'aria-invalid': error ? true : undefined,
      })}
      {error && (
        <p id={`${id}-error`} class="field-error" role="alert">
          {error}
        </p>
      )}
      {hintOf(id, hint)}
    </div>
  );
}

interface InputProps extends Labelled {
  name?: string;
  type?: 'text' | 'password' | 'date' | 'file';
  value?: string;
  onValue?: (value: string) => void;
  required?: boolean;
  /** Takes the focus in place of the screen's heading. */
  autofocus?: boolean;
  autocomplete?: string;
  inputMode?: 'decimal';
  maxLength?: number;
  max?: string | number;
}

const PASSPHRASE = { name: 'passphrase', autocomplete: 'current-password', maxLength: 1024 };

export function Input(props: InputProps): VNode {
  const { label, hint, error, onValue, type = 'text', ...rest } = props;
  // Preact's types pair each input type with its roles, and take no union of them.
  const anyType = type as 'text';
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => (
        <input
          {...control}
          {...(type === 'password' ? PASSPHRASE : { autocomplete: 'off' })}
          {...rest}
          type={anyType}
          spellcheck={false}
          onInput={(event) => onValue?.(event.currentTarget.value)}
        />
      )}
    </Field>
  );
}

interface CheckboxProps extends Omit<Labelled, 'error'> {
  checked: boolean;
  required?: boolean;
  onChange: (checked: boolean) => void;
}

export function Checkbox({ label, hint, checked, required, onChange }: CheckboxProps): VNode {
  const id = useId();
  return (
    <div class="checkbox">
      <input
        id={id}
        type="checkbox"
        checked={checked}
        required={required}
        aria-describedby={hint ? `${id}-hint` : undefined}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <label for={id}>{label}</label>
      {hintOf(id, hint)}
    </div>
  );
}
