import { InvalidArgumentError, Option } from 'commander';

/** A repeatable KEY=VALUE option. The value may hold "=". */
export function pairsOption(flags: string, description: string): Option {
  return new Option(flags, `${description}; repeatable`).argParser(
    (text, pairs: Record<string, string> = {}) => {
      const at = text.indexOf('=');
      if (at < 1)
        throw new InvalidArgumentError(
          `Write it as ${/<([^<>]*)>/.exec(flags)?.[1]}.`,
        );
      const key = text.slice(0, at);
      if (Object.hasOwn(pairs, key))
        throw new InvalidArgumentError(`"${key}" is given twice.`);
      return { ...pairs, [key]: text.slice(at + 1) };
    },
  );
}

export function parseReleaseId(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text))
    throw new InvalidArgumentError('A release is a number, such as 12.');
  return Number(text);
}

export function reasonOption(
  description = 'why, kept with the rollout',
): Option {
  return new Option('--reason <text>', description).argParser(text => {
    if ([...text].length > 500)
      throw new InvalidArgumentError('Keep it to 500 characters.');
    return text;
  });
}

export function takeOverOption(): Option {
  return new Option(
    '--take-over',
    "take a shared target's fields from the stages that hold them",
  );
}

const SECONDS_IN: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };

/** Its value is in milliseconds. */
export function timeoutOption(description = 'how long --wait waits'): Option {
  return new Option(
    '--timeout <duration>',
    `${description}, such as 90s, 10m or 2h`,
  )
    .default(30 * 60_000, '30m')
    .argParser(text => {
      const [, amount, unit] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(text) ?? [];
      if (!(Number(amount) > 0))
        throw new InvalidArgumentError('Write it as 90s, 10m or 2h.');
      return Number(amount) * SECONDS_IN[unit] * 1000;
    });
}
