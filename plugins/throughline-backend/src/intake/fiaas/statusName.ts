const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';

/** The name that FIAAS gives a deployment's ApplicationStatus. Pipelines compute it too, so it must match. */
export function statusName(app: string, deploymentId: string): string {
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(python2Hash(deploymentId));
  const bits = [...bytes]
    .map(byte => byte.toString(2).padStart(8, '0'))
    .join('')
    .padEnd(65, '0');
  return `${app}-${bits.replace(/.{5}/g, group => BASE32[parseInt(group, 2)])}`;
}

/** Python 2.7's hash of a string, on 64 bits. */
function python2Hash(text: string): bigint {
  const codes = [...text].map(character =>
    BigInt(character.codePointAt(0) ?? 0),
  );
  const mixed = codes.reduce(
    (hash, code) => BigInt.asUintN(64, hash * 1000003n) ^ code,
    (codes[0] ?? 0n) * 128n,
  );
  return mixed ^ BigInt(codes.length);
}
