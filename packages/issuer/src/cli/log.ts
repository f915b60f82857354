import type { QuorateError } from '@quorate/sdk';
import { pino, type Level, type Logger } from 'pino';

import type { IssuerEvent } from '../status.js';
import type { Config } from './config.js';
import { printable } from './terminal.js';

export function openLog({ logLevel, replica }: Config): Logger {
  return pino({
    level: logLevel,
    base: { pid: process.pid, ownReplica: replica },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    hooks: { streamWrite: (line) => `${printable(line.trimEnd())}\n` },
  });
}

export function logEvent(log: Logger, event: IssuerEvent): void {
  const { type, ...details } = event;
  log[levelOf(event)](details, type);
}

/** What a policy throws may quote a token or an attribute, so a cause's message is left out. */
export function logError(log: Logger, { code, issuer, message, cause }: QuorateError): void {
  const origin = cause instanceof Error ? { name: cause.name, stack: framesOf(cause) } : undefined;
  log.error({ code, issuer, cause: origin }, '%s', message);
}

function framesOf({ stack = '', message }: Error): string[] {
  const lines = stack.replace(message, '').split('\n');
  return lines.filter((line) => /^ +at .*:\d+:\d+\)?$/.test(line)).map((line) => line.trim());
}

function levelOf(event: IssuerEvent): Level {
  switch (event.type) {
    // Strangers decide how many of these there are.
    case 'request':
    case 'turned-away':
      return 'debug';
    case 'ceremony':
      return event.state === 'failed' ? 'warn' : event.progress ? 'debug' : 'info';
    case 'link':
      return event.up ? 'info' : 'warn';
    case 'epoch':
      return event.state === 'serving' ? 'info' : 'warn';
    case 'storage':
      return event.ok ? 'info' : 'error';
    case 'ban':
    case 'false-certificate':
      return 'warn';
  }
}
