//! What credentials look like. The prefixes and lengths are those of the rule sets of gitleaks 8.30
//! and Kingfisher 3.0, less the keys that are meant to be public and those for a vendor's sandbox.

use std::ops::RangeInclusive;

/// A token that its issuer marks with a prefix.
pub struct Format {
    pub name: &'static str,
    /// With spaces between.
    pub prefixes: &'static str,
    /// What may follow the prefix beside letters and digits.
    pub marks: &'static str,
    /// Of all that follows the prefix.
    pub length: RangeInclusive<usize>,
}

const fn format(
    name: &'static str,
    prefixes: &'static str,
    marks: &'static str,
    length: RangeInclusive<usize>,
) -> Format {
    Format {
        name,
        prefixes,
        marks,
        length,
    }
}

const ANY: usize = usize::MAX;

#[rustfmt::skip]
pub const FORMATS: &[Format] = &[
    format("1Password secret key", "A3-", "-", 36..=37),
    format("1Password token", "ops_eyJ", "+/=", 250..=ANY),
    format("Adobe client secret", "p8e-", "", 32..=32),
    format("age secret key", "AGE-SECRET-KEY-1", "", 58..=58),
    format("Alibaba access key", "LTAI", "", 20..=20),
    format("Anthropic API key", "sk-ant-", "_-", 40..=ANY),
    format("Artifactory key", "AKCp", "", 69..=69),
    format("Artifactory token", "cmVmd", "", 59..=59),
    format("AWS access key", "AKIA ASIA ABIA ACCA", "", 16..=16),
    format("AWS Bedrock key", "ABSK", "+/=", 109..=271),
    format("AWS Bedrock key", "bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t", "+/=", 40..=ANY),
    format("Brevo key", "xkeysib-", "-", 81..=81),
    format("Cerebras key", "csk-", "", 48..=48),
    format("Clojars token", "CLOJARS_", "", 60..=60),
    format("Cloudflare origin key", "v1.0-", "-", 171..=171),
    format("Databricks token", "dapi", "", 32..=32),
    format("DigitalOcean token", "doo_v1_ dop_v1_ dor_v1_", "", 64..=64),
    format("Docker token", "dckr_pat_ dckr_oat_", "_-", 27..=32),
    format("Doppler token", "dp.pt.", "", 43..=43),
    format("Duffel token", "duffel_live_", "_-=", 43..=43),
    format("Dynatrace token", "dt0c01.", ".", 89..=90),
    format("EasyPost token", "EZAK", "", 54..=54),
    format("Figma token", "figd_", "_-", 38..=42),
    format("Fly.io token", "fo1_", "_-", 43..=43),
    format("Fly.io token", "fm1a_ fm1r_ fm2_", "+/=", 100..=ANY),
    format("Frame.io token", "fio-u-", "_-=", 64..=64),
    format("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", "", 36..=255),
    format("GitHub token", "github_pat_", "_", 82..=255),
    format("GitLab token",
        "glpat- gldt- glrt- glft- glptt- glcbt- glimt- gloas- glsoat- glffct- glagent- GR1348941",
        "_-", 20..=ANY),
    format("Google API key", "AIza", "_-", 35..=35),
    format("Grafana key", "eyJrIjoi", "=", 70..=403),
    format("Grafana token", "glc_ glsa_", "+/=_", 32..=402),
    format("Groq key", "gsk_", "", 52..=52),
    format("Harness key", "pat. sat.", "_-.", 68..=68),
    format("Heroku key", "HRKU-AA", "_-", 58..=58),
    format("Hugging Face token", "hf_ api_org_", "", 34..=34),
    format("Infracost token", "ico-", "", 32..=32),
    format("LangSmith key", "lsv2_pt_ lsv2_sk_", "_", 43..=43),
    format("Linear key", "lin_api_", "", 40..=40),
    format("Neon key", "napi_", "", 64..=64),
    format("Notion token", "ntn_", "", 46..=46),
    format("npm token", "npm_", "", 36..=36),
    format("NVIDIA key", "nvapi-", "_-", 60..=70),
    format("Octopus Deploy key", "API-", "", 26..=26),
    format("OpenAI key", "sk-proj- sk-svcacct- sk-admin-", "_-", 40..=ANY),
    format("OpenAI key", "sk-", "", 48..=48),
    format("OpenRouter key", "sk-or-v1-", "", 64..=64),
    format("OpenShift token", "sha256~", "_-", 43..=43),
    format("Perplexity key", "pplx-", "", 48..=48),
    format("Pinecone key", "pcsk_", "_", 69..=70),
    format("PlanetScale credential", "pscale_tkn_ pscale_oauth_ pscale_pw_", "_-=.", 32..=64),
    format("PostHog key", "phx_", "_-", 41..=49),
    format("Postman key", "PMAK-", "-", 59..=59),
    format("Prefect key", "pnu_", "", 36..=36),
    format("Pulumi token", "pul-", "", 40..=40),
    format("PyPI token", "pypi-AgEIcHlwaS5vcmc", "_-", 50..=ANY),
    format("ReadMe key", "rdme_", "", 70..=70),
    format("Render key", "rnd_", "", 28..=28),
    format("Replicate token", "r8_", "", 37..=37),
    format("RubyGems key", "rubygems_", "", 48..=48),
    format("Scalingo token", "tk-us-", "_-", 48..=48),
    format("SendGrid key", "SG.", "_-=.", 66..=66),
    format("Sentry token", "sntrys_ sntryu_", "+/=_", 64..=ANY),
    format("SettleMint token", "sm_aat_ sm_pat_ sm_sat_", "", 16..=16),
    format("Shippo token", "shippo_live_", "", 40..=40),
    format("Shopify token", "shpat_ shpca_ shppa_ shpss_", "", 32..=32),
    format("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxo- xoxe- xapp-", "-", 24..=ANY),
    format("Slack webhook", "hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/",
        "+/", 43..=56),
    format("Sourcegraph token", "sgp_", "_", 40..=57),
    format("Square token", "sq0atp-", "_-", 22..=60),
    format("Stripe key", "sk_live_ rk_live_ sk_prod_ rk_prod_", "", 20..=99),
    format("Supabase key", "sb_secret_", "_-", 31..=31),
    format("Supabase token", "sbp_", "_-", 40..=40),
    format("Tailscale key", "tskey-api- tskey-auth-", "-", 39..=63),
    format("Terraform token", "atlasv1.", "_-=", 60..=70),
    format("Twilio key", "SK", "", 32..=32),
    format("Vault token", "hvs. hvb.", "_-", 90..=300),
    format("Vercel token", "vcp_", "_-", 56..=56),
    format("xAI key", "xai-", "_-", 70..=120),
];

/// How the keys start that are made to be sent to a browser.
pub const PUBLIC_PREFIXES: &[&str] = &["pk_", "pk.", "phc_", "sb_publishable_"];

/// How the first line of a private key ends.
pub const PRIVATE_KEY_HEADS: &[&str] = &["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"];

/// A name that holds one of these, in any case, is given credentials.
pub const CREDENTIAL_NAMES: &[&str] = &[
    "secret",
    "token",
    "password",
    "passwd",
    "credential",
    "bearer",
    "apikey",
    "accesskey",
    "authkey",
    "privatekey",
    "servicekey",
    "signingkey",
    "masterkey",
    "licensekey",
    "encryptionkey",
];

/// Unless it also holds one of these.
pub const HARMLESS_NAMES: &[&str] = &[
    "public",
    "publishable",
    "hash",
    "checksum",
    "address",
    "tokenid",
    "secretsid",
    "tokenizer",
    "pagetoken",
    "nexttoken",
    "example",
    "fake",
    "dummy",
    "mock",
];

/// A value that holds one of these, in any case, was made up.
pub const MADE_UP: &[&str] = &[
    "example",
    "sample",
    "placeholder",
    "changeme",
    "redacted",
    "dummy",
    "fake",
    "test",
    "your",
    "xxxx",
    "deadbeef",
];
