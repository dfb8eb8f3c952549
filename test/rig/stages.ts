export const STAGES = ['dev', 'hardening', 'prod'];
