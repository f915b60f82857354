import type { AttributeType } from '../generated/types.js';
import type { Scheme } from '../signatures/arguments.js';

/** The JavaScript value of each attribute type. A date is a calendar day, written `YYYY-MM-DD`. */
interface ValueOfType {
  string: string;
  integer: number;
  boolean: boolean;
  date: string;
  bytes: Uint8Array;
}

export type { AttributeType };
/** The value of an attribute of any type. A date is `'YYYY-MM-DD'`. */
export type AttributeValue = ValueOfType[AttributeType];

/** An attribute in full, where its type alone does not say enough. */
export interface AttributeOptions {
  readonly type: AttributeType;
  /** It may be left out. An absent value meets no predicate. */
  readonly optional?: boolean | undefined;
  /** No issuer sees it, so the holder chooses it freely, but for what is proved to the policy. */
  readonly hidden?: boolean | undefined;
  /** The number of the issuer that vouches for it. That one must sign; the others do not see it. */
  readonly owner?: number | undefined;
}

/** A credential's attributes, by name. */
export type AttributeSpecs = Readonly<Record<string, AttributeType | AttributeOptions>>;

/** A type of credential. It is plain JSON, and the committee file holds a copy. */
export interface CredentialDefinition<S extends AttributeSpecs = AttributeSpecs> {
  readonly type: string;
  /** 1 unless given. A later version may add attributes or change `validFor`. */
  readonly version?: number | undefined;
  readonly attributes: S;
  /** The most seconds for which a credential is issued: a year unless given. */
  readonly validFor?: number | undefined;
  /** `'bbs'` unless given. Only its proofs are standard CFRG proofs. */
  readonly scheme?: Scheme | undefined;
  /**
   * Whether its credentials can be revoked, which never changes. Unless given, a type that the committee
   * has stays as it is, and a new one is revocable if the issuers' policy has `signIn`.
   */
  readonly revocable?: boolean | undefined;
  /** Whether each credential comes with a W3C copy, for `@quorate/sdk/w3c`. It is no part of what a credential signs. */
  readonly w3c?: boolean | undefined;
}

/** An attribute's type, in either form of its definition. */
type TypeOf<Spec> = Spec extends AttributeOptions ? Spec['type'] : Spec & AttributeType;
/** The JavaScript value of an attribute. */
type ValueOf<Spec> = ValueOfType[TypeOf<Spec>];
/** The names of the attributes that may be absent. */
type OptionalNames<S> = { [N in keyof S]: S[N] extends { optional: true } ? N : never }[keyof S];

/** The values of a credential's attributes. */
export type Attributes<S extends AttributeSpecs = AttributeSpecs> = string extends keyof S
  ? Record<string, AttributeValue | undefined>
  : { -readonly [N in Exclude<keyof S, OptionalNames<S>>]: ValueOf<S[N]> } & {
      -readonly [N in OptionalNames<S>]?: ValueOf<S[N]> | undefined;
    };

/** What is proved of a value without showing it. `min` and `max` are inclusive. */
export interface Predicate<Value = AttributeValue, Bound = number | string> {
  min?: Bound | undefined;
  max?: Bound | undefined;
  /** Up to 256 values. */
  oneOf?: readonly Value[] | undefined;
}

/** What is proved of attributes without revealing them, by name. */
export type Predicates<S extends AttributeSpecs = AttributeSpecs> = string extends keyof S
  ? Record<string, Predicate | undefined>
  : {
      [N in keyof S]?: Predicate<
        ValueOf<S[N]>,
        TypeOf<S[N]> extends 'integer' | 'date' ? ValueOf<S[N]> : never
      >;
    };

/** What to show of one credential. */
export interface Question<S extends AttributeSpecs = AttributeSpecs, N extends keyof S = keyof S> {
  /** The attributes whose values are revealed. */
  disclose?: readonly (N & string)[] | undefined;
  /** What is proved of others. */
  prove?: Predicates<S> | undefined;
}
