export const runUsageOperations = {};
