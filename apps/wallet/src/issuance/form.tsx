import type { Attributes } from '@quorate/sdk';
import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

import { rowsOf } from '../cards/format.js';
import type { Labels } from '../cards/labels.js';
import { Button, Checkbox, Facts, Field, Form, GroupTitle, Input } from '../ui/index.js';
import { readField, textOf, type CardField } from './fields.js';
import type { CardRequest } from './issue.js';

const LONGEST = 200;

interface Props {
  labels: Labels;
  /** Those that the user fills in. */
  fields: CardField[];
  /** The values that the sign-in has given. */
  known: Attributes;
  start: CardRequest;
  verb: string;
  onSubmit: (request: CardRequest) => void;
  /** What else the issuers see. */
  children: ComponentChildren;
}

export function RequestForm({
  labels,
  fields,
  known,
  start,
  verb,
  onSubmit,
  children,
}: Props): VNode {
  const [typed, setTyped] = useState(
    () => new Map(Object.entries(start.attributes).map(([name, value]) => [name, textOf(value)])),
  );
  const [hideSignature, setHideSignature] = useState(start.hideSignature);
  const [faulty, setFaulty] = useState<{ name: string; fault: string }>();
  const submit = (): void => {
    const attributes = { ...known };
    for (const field of fields) {
      const reading = readField(field, typed.get(field.name) ?? '');
      if ('fault' in reading) return setFaulty({ name: field.name, ...reading });
      attributes[field.name] = reading.value;
    }
    onSubmit({ attributes, hideSignature });
  };
  const control = (field: CardField): VNode => (
    <Control
      field={field}
      value={typed.get(field.name) ?? ''}
      error={faulty?.name === field.name ? faulty.fault : undefined}
      onValue={(text) => {
        setFaulty(undefined);
        setTyped((old) => new Map(old).set(field.name, text));
      }}
    />
  );
  const [seen, rows] = [fields.filter(({ hidden }) => !hidden), rowsOf(known, labels)];
  return (
    <Form class="panel stack loose" onSubmit={submit}>
      {(seen.length + rows.length > 0 || children) && (
        <fieldset class="stack">
          <GroupTitle as="legend" icon="eye">
            The issuers see
          </GroupTitle>
          {rows.length > 0 && <Facts rows={rows} />}
          {children}
          {seen.map(control)}
        </fieldset>
      )}
      <fieldset class="stack">
        <GroupTitle as="legend" icon="hidden">
          They sign without seeing
        </GroupTitle>
        {fields.filter(({ hidden }) => hidden).map(control)}
        <Checkbox
          label="Use strong blindness"
          hint="Hides the signature from the issuers too, so they could not recognise it even in a stolen wallet. It takes a moment longer."
          checked={hideSignature}
          onChange={setHideSignature}
        />
      </fieldset>
      <Button type="submit">{verb}</Button>
    </Form>
  );
}

interface ControlProps {
  field: CardField;
  value: string;
  error: string | undefined;
  onValue: (text: string) => void;
}

function Control({ field, value, error, onValue }: ControlProps): VNode {
  const { type, label, optional, owner } = field;
  const notes = [optional && 'You can leave this empty.', owner && 'Only one issuer sees this.'];
  const common = { label, error, hint: notes.filter(Boolean).join(' ') };
  if (type !== 'boolean') {
    const rules = type === 'date' ? { type, max: '9999-12-31' } : { maxLength: LONGEST };
    return <Input {...common} {...rules} required={!optional} value={value} onValue={onValue} />;
  }
  return (
    <Field {...common}>
      {(control) => (
        <select {...control} value={value} onChange={(event) => onValue(event.currentTarget.value)}>
          <option value="">Choose…</option>
          <option value="true">Yes</option>
          <option value="false">No</option>
        </select>
      )}
    </Field>
  );
}
