// Quorate needs no setting. This one keeps Next.js from asking a registry about its own updates.
export default { experimental: { agentUpgrade: false } };
