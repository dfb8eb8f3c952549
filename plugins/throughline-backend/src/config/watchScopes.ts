import type { Stage } from '../model/pipelines';

export interface WatchScope {
  cluster: string;
  /** Absent for all. */
  namespace?: string;
}

/** The fewest watches that cover the stages' namespaces. */
export function watchScopes(stages: Stage[]): WatchScope[] {
  return [...Map.groupBy(stages, ({ cluster }) => cluster)].flatMap(
    ([cluster, own]): WatchScope[] => {
      const namespaces = own.map(stage =>
        stage.namespace.replace(/\{\{\s*stage\s*\}\}/g, stage.name),
      );
      // A namespace that depends on the app could be any, so that takes the right to watch them all.
      return namespaces.some(namespace => namespace.includes('{{'))
        ? [{ cluster }]
        : [...new Set(namespaces)].map(namespace => ({ cluster, namespace }));
    },
  );
}
