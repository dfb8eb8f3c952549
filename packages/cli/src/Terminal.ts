import { createInterface } from 'node:readline/promises';

/** All that a command knows of its surroundings. Results go to `out`; progress and errors go to `err`. */
export interface Terminal {
  env: Record<string, string | undefined>;
  out(line: string): void;
  err(line: string): void;
  /** Absent where nobody is there to answer. */
  ask?(question: string): Promise<string>;
  /** Whether the reader of `out` has left, as `head` does. */
  isClosed?(): boolean;
}

/** The command ran, and the answer is no: exit code 1. */
export class Refusal extends Error {
  /** The HTTP status, where the backend refused. */
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** The command line, or the environment, is wrong: exit code 2. */
export class UsageError extends Error {}

/** Reasons and metadata are users' text, and must not be able to steer a terminal or turn its text around. */
export function printable(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/gu,
    character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** So that a user's text cannot pose as a line of ours. */
export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

async function ask(question: string): Promise<string> {
  const prompt = createInterface({
    input: process.stdin,
    output: process.stderr,
  });
  try {
    return await prompt.question(question);
  } catch {
    // Ctrl-C or Ctrl-D.
    return '';
  } finally {
    prompt.close();
  }
}

/**
 * A stream that cannot be written never ends the command, which may be half way through a change. A reader that
 * has left, as `head` does, is no error. Any other loss of output, such as a full disk, gives exit code 1.
 */
function writerTo(
  name: 'stdout' | 'stderr',
  onBroken?: () => void,
): (text: string) => void {
  let listening = false;
  let broken = false;
  const onError = (error: NodeJS.ErrnoException) => {
    if (broken) return;
    broken = true;
    onBroken?.();
    if (error.code === 'EPIPE') return;
    if (name === 'stdout')
      writerTo('stderr')(`The output could not be written: ${error.message}`);
    process.once('exit', () => void (process.exitCode ||= 1));
  };
  return text => {
    if (!listening) process[name].on('error', onError);
    listening = true;
    if (!broken) process[name].write(`${text}\n`);
  };
}

let closed = false;

export const processTerminal: Terminal = {
  env: process.env,
  ask: process.stdin.isTTY ? ask : undefined,
  isClosed: () => closed,
  out: writerTo('stdout', () => (closed = true)),
  err: writerTo('stderr'),
};
