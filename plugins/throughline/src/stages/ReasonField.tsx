import { TextField } from '@backstage/ui';

/** The most that the API takes. */
const LONGEST_REASON = 500;

export interface ReasonFieldProps {
  value: string;
  onChange(value: string): void;
  required?: boolean;
  /** Where there is something to read first, a phone's keyboard must not open over it. */
  unfocused?: boolean;
}

export function ReasonField({
  required,
  unfocused,
  ...field
}: ReasonFieldProps): JSX.Element {
  return (
    <TextField
      label="Reason"
      secondaryLabel={required ? 'required' : 'optional'}
      isRequired={required}
      validate={value =>
        required && !value.trim()
          ? 'Give a reason. It is stored with the rollout.'
          : null
      }
      maxLength={LONGEST_REASON}
      // eslint-disable-next-line jsx-a11y/no-autofocus -- a dialog takes the focus anyway, and this is its only field
      autoFocus={!unfocused}
      {...field}
    />
  );
}
