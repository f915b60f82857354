import type { VNode } from 'preact';

import { labelOf } from '../cards/format.js';
import { Button, Checkbox, Form, GroupTitle, Input } from '../ui/index.js';
import type { CardField } from './fields.js';
import type { CardRequest } from './issue.js';

const LONGEST = 200;

interface Props {
  fields: CardField[];
  request: CardRequest;
  verb: string;
  onChange: (change: (request: CardRequest) => CardRequest) => void;
  onSubmit: () => void;
}

export function RequestForm({ fields, request, verb, onChange, onSubmit }: Props): VNode {
  const input = ({ name, isDate }: CardField): VNode => (
    <Input
      required
      label={labelOf(name)}
      {...(isDate ? { type: 'date', max: '9999-12-31' } : { maxLength: LONGEST })}
      value={request.attributes[name] ?? ''}
      onValue={(value) =>
        onChange((old) => ({ ...old, attributes: { ...old.attributes, [name]: value } }))
      }
    />
  );
  return (
    <Form class="panel stack loose" onSubmit={onSubmit}>
      <fieldset class="stack">
        <GroupTitle as="legend" icon="eye">
          The issuers see
        </GroupTitle>
        {fields.filter(({ isHidden }) => !isHidden).map(input)}
      </fieldset>
      <fieldset class="stack">
        <GroupTitle as="legend" icon="hidden">
          They sign without seeing
        </GroupTitle>
        {fields.filter(({ isHidden }) => isHidden).map(input)}
        <Checkbox
          label="Use strong blindness"
          hint="Hides the signature from the issuers too, so they could not recognise it even in a stolen wallet. It takes a moment longer."
          checked={request.hideSignature}
          onChange={(hideSignature) => onChange((old) => ({ ...old, hideSignature }))}
        />
      </fieldset>
      <Button type="submit">{verb}</Button>
    </Form>
  );
}
