import type { VNode } from 'preact';

import { labelOf } from '../cards/words.js';
import { Button, Checkbox, Form, Icon, Input } from '../ui/index.js';
import type { CardField } from './fields.js';
import type { Order } from './issue.js';

const LONGEST = 200;

interface Props {
  fields: CardField[];
  order: Order;
  verb: string;
  onChange: (change: (order: Order) => Order) => void;
  onSubmit: () => void;
}

export function OrderForm({ fields, order, verb, onChange, onSubmit }: Props): VNode {
  const input = ({ name, isDate }: CardField): VNode => (
    <Input
      required
      label={labelOf(name)}
      {...(isDate ? { type: 'date', max: '9999-12-31' } : { maxLength: LONGEST })}
      value={order.attributes[name] ?? ''}
      onValue={(value) =>
        onChange((old) => ({ ...old, attributes: { ...old.attributes, [name]: value } }))
      }
    />
  );
  return (
    <Form class="panel stack loose" onSubmit={onSubmit}>
      <fieldset class="stack">
        <legend class="group-title">
          <Icon name="eye" />
          The issuers see
        </legend>
        {fields.filter(({ isHidden }) => !isHidden).map(input)}
      </fieldset>
      <fieldset class="stack">
        <legend class="group-title">
          <Icon name="hidden" />
          They sign without seeing
        </legend>
        {fields.filter(({ isHidden }) => isHidden).map(input)}
        <Checkbox
          label="Use strong blindness"
          hint="Hides the signature from the issuers too, so they could not recognise it even in a stolen wallet. It takes a moment longer."
          checked={order.hideSignature}
          onChange={(hideSignature) => onChange((old) => ({ ...old, hideSignature }))}
        />
      </fieldset>
      <Button type="submit">{verb}</Button>
    </Form>
  );
}
