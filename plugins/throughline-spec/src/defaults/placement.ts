import type { Settings } from '../formats/appSpec';
import { error, formatPath, type Report } from '../lint/finding';

export type Toleration = {
  key?: string;
  operator: string;
  value?: string;
  effect?: string;
  tolerationSeconds?: number;
};

export function resolveTolerations(
  { tolerations = [] }: Settings,
  report: Report,
): Toleration[] {
  return tolerations.map((stated, index) => {
    const { key, operator = 'Equal', value, effect } = stated;
    const tolerationSeconds =
      stated.toleration_seconds ?? stated.tolerationSeconds;
    const path = ['tolerations', index];
    const refuse = (cause: string, fix: string): void =>
      report(error(path, `${formatPath(path)} ${cause}`, fix));
    if (!key && operator !== 'Exists')
      refuse(
        'has no key',
        'Give the key of the taint; or, if the operator lets you tolerate every taint, write operator: Exists.',
      );
    if (value && operator === 'Exists')
      refuse(
        'has a value, which the operator Exists does not take',
        'Remove the value, or the operator.',
      );
    if (tolerationSeconds !== undefined && effect !== 'NoExecute')
      refuse(
        'has seconds, which only the effect NoExecute takes',
        'Write effect: NoExecute, or remove the seconds.',
      );
    return {
      key: key || undefined,
      operator,
      value: value || undefined,
      effect,
      tolerationSeconds,
    };
  });
}
