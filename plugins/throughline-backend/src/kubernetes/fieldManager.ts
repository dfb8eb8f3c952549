export const FIELD_MANAGER = 'throughline';
