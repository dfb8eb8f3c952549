import { Document, Scalar, visit } from 'yaml';

// Kubernetes' tools read YAML 1.1, and more kinds of number than that defines.
const NOT_TEXT = [
  /^(y|n|yes|no|on|off|true|false|null)$/i,
  /^0_*[xob][\da-f_]*$/i,
  /^\d[\d_:]*(\.[\d_]*)?(e[-+]?[\d_]+)?$/i,
  /^_[\d_.]*$/,
  /^\d{4}-\d\d?-\d\d?([Tt].*)?$/,
];

/** Whether every YAML reader takes it for this same text with no quotes. */
export function isPlain(text: string): boolean {
  return (
    /^[\w/]([\w./@:+-]*[\w./@+-])?$/.test(text) &&
    !NOT_TEXT.some(pattern => pattern.test(text))
  );
}

export function doubleQuoted(text: string): string {
  return escapeUnprintable(JSON.stringify(text));
}

/**
 * One YAML document, in which all text stays text to Kubernetes' tools too.
 *
 * @public
 */
export function toManifestYaml(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && !isPlain(node.value))
        node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return escapeUnprintable(
    document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }),
  );
}

/** JSON leaves these as they are. YAML 1.1 refuses some, and takes the others for line ends. */
function escapeUnprintable(quoted: string): string {
  return quoted.replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    character => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
