import type { Registry } from '../shell/registry';

export function addTuningCommands(_registry: Registry): void {}
