import type { SourceDocument } from '../documents/SourceDocument';
import { appSpec, type AppSpec, type Settings } from '../formats/appSpec';
import { isV2, pathInV2, specV2, toV3 } from '../formats/specV2';
import { warnIfFiaasAccepted, type Path, type Report } from '../lint/finding';
import { isMap } from '../values/maps';

export interface SpecReading {
  /** In version 3, whichever was written. */
  spec: AppSpec;
  /** Whether it was written in version 2. */
  converted: boolean;
  /** Where the value at a path of `spec` was written. */
  place(path: Path): Path;
  /** Takes findings about `spec`. */
  report: Report;
}

export interface SpecOrigin {
  /** Where it was found, or what it runs on, says that FIAAS may have deployed it. */
  fromFiaas: boolean;
  /** What holds if the spec does not say. */
  compatibility?: Settings['compatibility'];
}

/** Reads a spec of either version. What FIAAS let pass is only a warning, until the spec leaves FIAAS behind. */
export function readSpec(
  document: SourceDocument,
  { fromFiaas, compatibility }: SpecOrigin,
): SpecReading {
  const written = isMap(document.value) ? document.value : {};
  const converted = isV2(written);
  const mode = written.compatibility ?? compatibility;
  const fiaasTolerance =
    mode === 'fiaas' || (mode !== 'none' && (fromFiaas || converted));

  document.reportFaults(fiaasTolerance);
  const spec = converted
    ? toV3(document.read(specV2, fiaasTolerance))
    : document.read(appSpec, fiaasTolerance);
  const place = (path: Path): Path => (converted ? pathInV2(path, spec) : path);
  return {
    spec: compatibility
      ? { ...spec, compatibility: spec.compatibility ?? compatibility }
      : spec,
    converted,
    place,
    report: finding =>
      document.report({
        ...(fiaasTolerance ? warnIfFiaasAccepted(finding) : finding),
        path: place(finding.path),
        basis: finding.basis?.map(place),
      }),
  };
}
