//! What runs other programs or keeps accounts: test evidence, the fix loop, the ledger, trials.
