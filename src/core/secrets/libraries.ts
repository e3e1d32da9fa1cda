export interface ITokenFile {
  /** Where the library looks by default. */
  place: string;
  /** Variables that name another place. One that ends in `_DIR` names the file's folder. */
  variables: string[];
  /** A variable that names its folder, and that the job must not get: more than a token is there. */
  home?: string;
}

/** Credentials that a library or program reads without the code naming them. */
export interface ILibrary {
  name: string;
  /** Top-level modules, or dotted ones, and programs of shell lines. */
  signs: string[];
  /** The beginning of an address that it serves, as in `pd.read_csv("s3://…")`. */
  schemes?: string[];
  variables: RegExp;
  files?: ITokenFile[];
}

const NETRC: ITokenFile = { place: '~/.netrc', variables: ['NETRC'] };
const words = (text: string) => text.split(/\s+/);

/** Model providers, whose keys their own clients and the common wrappers read alike. */
const PROVIDERS = words(
  'openai anthropic cohere mistralai groq together replicate fireworks voyageai pinecone'
).map((name): ILibrary => {
  const prefix = name.replace(/^(mistral|voyage)ai$/, '$1').toUpperCase();
  return {
    name,
    signs: [name, `langchain_${name}`, ...words('langchain litellm llama_index dspy')],
    variables: new RegExp(
      `^((AZURE_)?${prefix}${name === 'cohere' ? '|CO' : ''})_(API_\\w+|BASE_URL|ENDPOINT|ORG_ID|PROJECT_ID)$`
    )
  };
});

export const LIBRARIES: ILibrary[] = [
  {
    name: 'Hugging Face',
    signs: words(`huggingface_hub transformers datasets diffusers peft trl accelerate evaluate timm
      tokenizers sentence_transformers vllm unsloth huggingface-cli hf`),
    schemes: ['hf://'],
    variables: /^(HF_TOKEN|HUGGING_?FACE_?HUB_(API_)?TOKEN|HF_ENDPOINT)$/,
    files: [{ place: '~/.cache/huggingface/token', variables: ['HF_TOKEN_PATH'], home: 'HF_HOME' }]
  },
  {
    name: 'AWS',
    signs: words('boto3 botocore aiobotocore s3fs awswrangler sagemaker smart_open mlflow aws'),
    schemes: ['s3://', 's3a://'],
    variables:
      /^AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN|(DEFAULT_)?(REGION|PROFILE)|ENDPOINT_URL\w*)$/,
    files: [
      { place: '~/.aws/credentials', variables: ['AWS_SHARED_CREDENTIALS_FILE'] },
      { place: '~/.aws/config', variables: ['AWS_CONFIG_FILE'] }
    ]
  },
  {
    name: 'Google Cloud',
    signs: words(`google.cloud google.auth google.genai google.generativeai gcsfs pandas_gbq
      vertexai gsutil gcloud`),
    schemes: ['gs://', 'gcs://'],
    variables: /^(GOOGLE_(CLOUD_PROJECT|API_KEY)|GEMINI_API_KEY)$/,
    files: [
      {
        place: '~/.config/gcloud/application_default_credentials.json',
        variables: ['GOOGLE_APPLICATION_CREDENTIALS']
      }
    ]
  },
  {
    name: 'Azure',
    signs: words('azure adlfs azureml'),
    schemes: ['az://', 'abfs://', 'abfss://'],
    variables: /^AZURE_(CLIENT_(ID|SECRET)|TENANT_ID|STORAGE_\w+)$/
  },
  {
    name: 'Weights & Biases',
    signs: ['wandb', 'weave'],
    variables: /^WANDB_(API_KEY|BASE_URL|ENTITY|PROJECT)$/,
    files: [NETRC]
  },
  { name: 'MLflow', signs: ['mlflow'], variables: /^(MLFLOW_\w+|DATABRICKS_(HOST|TOKEN))$/ },
  {
    name: 'Databricks',
    signs: ['databricks'],
    variables: /^DATABRICKS_\w+$/,
    files: [{ place: '~/.databrickscfg', variables: ['DATABRICKS_CONFIG_FILE'] }]
  },
  { name: 'Comet', signs: ['comet_ml'], variables: /^COMET_(API_KEY|WORKSPACE|PROJECT_NAME)$/ },
  { name: 'Neptune', signs: ['neptune'], variables: /^NEPTUNE_(API_TOKEN|PROJECT)$/ },
  { name: 'ClearML', signs: ['clearml'], variables: /^CLEARML_(API_\w+|\w+_HOST)$/ },
  {
    name: 'Kaggle',
    signs: ['kaggle', 'kagglehub'],
    variables: /^KAGGLE_(USERNAME|KEY|API_TOKEN)$/,
    files: [{ place: '~/.kaggle/kaggle.json', variables: ['KAGGLE_CONFIG_DIR'] }]
  },
  {
    name: 'PostgreSQL',
    signs: words('psycopg psycopg2 asyncpg psql pg_dump'),
    schemes: ['postgres://', 'postgresql'],
    variables: /^PG(HOST|PORT|DATABASE|USER|PASSWORD|SSLMODE)$/,
    files: [{ place: '~/.pgpass', variables: ['PGPASSFILE'] }]
  },
  { name: 'MinIO', signs: ['minio'], variables: /^MINIO_(ACCESS|SECRET)_KEY$/ },
  { name: 'GitHub', signs: ['gh'], variables: /^(GH|GITHUB)_TOKEN$/ },
  { name: 'netrc', signs: words('netrc earthaccess --netrc'), variables: /^$/, files: [NETRC] },
  ...PROVIDERS
];
