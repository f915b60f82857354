// What people are shown for a committee's issuers, types and attributes.

import type { CredentialDefinition } from '@quorate/sdk';

import type { Site } from '../shared/site.js';

export interface Labels {
  /** The group of issuers. */
  committee: string;
  type: string;
  attribute: (name: string) => string;
  isDate: (name: string) => boolean;
  /** In the order that the committee file gives, and the rest by name. */
  sorted: <T>(attributes: Readonly<Record<string, T>>) => [string, T][];
}

/** A card, or what a site asks for. */
interface Kind {
  committee: string;
  type: string;
}

export function definitionOf(
  site: Site,
  { committee, type }: Kind,
): CredentialDefinition | undefined {
  const { credentials, retired = [] } = site.file;
  if (committee !== site.committee) return undefined;
  return [...credentials, ...retired].find((each) => each.type === type);
}

/** Another committee's card never takes this one's names, even for a type that is called the same. */
export function labelsOf(site: Site, kind: Kind): Labels {
  const definition = definitionOf(site, kind);
  const { committee, types = {} } = (definition && site.file.names) ?? {};
  const { name, attributes = {}, order = [] } = own(types, kind.type) ?? {};
  const place = (name: string): number =>
    order.includes(name) ? order.indexOf(name) : order.length;
  return {
    committee: committee ?? (definition ? hostsOf(site) : 'other issuers'),
    type: name ?? inWords(kind.type),
    attribute: (name) => own(attributes, name) ?? inWords(name),
    isDate(name) {
      const spec = own(definition?.attributes ?? {}, name);
      return (typeof spec === 'object' ? spec.type : spec) === 'date';
    },
    sorted: (values) => Object.entries(values).sort(([a], [b]) => place(a) - place(b)),
  };
}

export function issuerName({ file }: Site, issuer: number): string {
  return own(file.names?.issuers ?? {}, file.issuers[issuer - 1]?.url ?? '') ?? `Issuer ${issuer}`;
}

/** Whether an attribute's name says that it is the holder's date of birth. */
export function isBirthDate(name: string): boolean {
  return /^(birth.?(date|day)|date.?of.?birth|born|dob)$/i.test(name);
}

function hostsOf({ file }: Site): string {
  return [...new Set(file.issuers.map(({ url }) => new URL(url).hostname))].join(', ');
}

/** `birthDate` becomes "Birth date". The SDK allows only plain ASCII in such names. */
export function inWords(name: string): string {
  const words = name.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (first) => ` ${first.toLowerCase()}`);
  return words.replace(/[-_]+/g, ' ').replace(/^./, (first) => first.toUpperCase());
}

/** A type or an attribute may be called `constructor`. */
function own<T>(record: Readonly<Record<string, T>>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}
