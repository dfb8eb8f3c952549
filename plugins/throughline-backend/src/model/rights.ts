import type { Right } from '@throughline/backstage-plugin-node';

export interface GrantedRight extends Right {
  /** The folder of `deploy/` that grants it. A module's has none. */
  grantedBy?: string;
}

export const FOLLOW = ['list', 'watch'];
export const READ = ['get', ...FOLLOW];
export const WRITE = [...READ, 'create', 'patch', 'delete'];

/** Each resource is written as kubectl does: `jobs.batch`. */
export function rights(
  verbs: string[],
  resources: string[],
  more: Partial<GrantedRight> = {},
): GrantedRight[] {
  return resources.map(text => {
    const [resource, ...group] = text.split('.');
    return {
      group: group.join('.'),
      resource,
      verbs,
      grantedBy: 'base',
      ...more,
    };
  });
}
