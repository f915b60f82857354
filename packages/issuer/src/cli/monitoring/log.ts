import type { QuorateError } from '@quorate/sdk';
import { printable } from '@quorate/sdk/internal/node';
import { pino, type Level, type Logger, type LoggerOptions } from 'pino';

import type { IssuerEvent } from '../../types/events.js';
import type { Config } from '../config/config.js';
import type { LogOutput } from './log-output.js';

export function openLog({ logLevel, replica }: Config, output: LogOutput): Logger {
  const options: LoggerOptions = {
    level: logLevel,
    base: { pid: process.pid, ownReplica: replica },
    timestamp: pino.stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    hooks: { streamWrite: (line) => `${printable(line.trimEnd())}\n` },
  };
  const log = pino(options, output);
  output.onRecovery = (lines) => log.error({ lines }, 'could not write some lines of this log');
  return log;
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
    case 'clock':
      return event.ok ? 'info' : event.issuer === undefined ? 'error' : 'warn';
    case 'audit-pruned':
      return 'info';
    case 'ban':
    case 'revocation-failed':
    case 'long-list':
    case 'false-certificate':
    case 'unsupported-version':
      return 'warn';
  }
}
