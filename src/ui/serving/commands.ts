import type { Registry } from '../shell/registry';

export function addServingCommands(_registry: Registry): void {}
