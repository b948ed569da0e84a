title: "spacy-biaffine"
description: "Train, evaluate and package a Vietnamese dependency parser. See docs/training.md."

# Override like this, with the folder: spacy project run all . --vars.scorer BiAF
vars:
  # Names the folders under corpus/, training/, metrics/ and packages/.
  name: "vtb"
  # A CoNLL-U or CoNLL-X file, or a folder of them. These defaults are downloaded.
  train: "assets/vtb/vi_vtb-ud-train.conllu"
  dev: "assets/vtb/vi_vtb-ud-dev.conllu"
  test: "assets/vtb/vi_vtb-ud-test.conllu"
  # standard: `train` alone. all: also every open gold tree. auto: all for VTB, else standard.
  gold: "auto"
  # The folders of the pipelines whose tokenizer and word vectors are taken.
  tokenizer: "spacy_biaffine/bundled"
  vectors: "spacy_biaffine/bundled"
  # A Hugging Face name or a folder.
  encoder: "FacebookAI/xlm-roberta-base"
  # BiAF or AOI, for arcs and labels. If empty, AOI for arcs and a diagonal BiAF for labels.
  scorer: ""
  gpu: -1
  steps: 3600
  learn_rate: 0.002
  transformer_learn_rate: 0.0001
  # More overrides of the config, such as " --system.seed 1". On the command line the leading
  # space keeps the value from being read as an option.
  overrides: ""
  # What the wheel says about itself. Change both for your own treebank.
  license: "CC BY-SA 4.0"
  card: "assets/cards/transformer.md"
  # The pipeline that `fine-tune` starts from.
  source: "spacy_biaffine/bundled"
  fine_tune_steps: 300
  # Shorthands for the steps below.
  corpus: "corpus/${vars.name}"
  runs: "training/${vars.name}"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: [fetch, convert, train, evaluate, package]
  smoke: [run-on-sample]
  fine-tune: [adapt]

commands:
  - name: fetch
    help: "Say what will be trained on, and download and verify the public data"
    script:
      - python -m spacy_biaffine fetch-gold "${vars.train}" "${vars.dev}" "${vars.test}" --gold ${vars.gold}

  - name: convert
    help: "Check and merge the treebanks, and keep held-out sentences out of training"
    script:
      - python -m spacy_biaffine convert-gold "${vars.train}" "${vars.dev}" "${vars.test}" --gold ${vars.gold} -o ${vars.corpus}

  - name: train
    help: "Train the pipeline, then shrink and calibrate it. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/train.conllu --dev ${vars.corpus}/dev.conllu -o ${vars.runs}/run --run-only
        --config configs/transformer.cfg --encoder "${vars.encoder}" --scorer "${vars.scorer}" --gpu-id ${vars.gpu} --steps ${vars.steps}
        --paths.tokenizer "${vars.tokenizer}" --paths.vectors "${vars.vectors}"
        --training.optimizer.learn_rate ${vars.learn_rate} --training.optimizer.transformer_learn_rate ${vars.transformer_learn_rate} ${vars.overrides}
      - >-
        python -m spacy_biaffine export ${vars.runs}/run/model-last ${vars.runs}/pipeline --trim ${vars.corpus}/train.conllu --half
        --calibrate ${vars.corpus}/dev.conllu --card "${vars.card}" --license "${vars.license}"
    # weasel merges neighbours in this list that are a variable and nothing else.
    deps: ["${vars.tokenizer}/tokenizer", "${vars.vectors}/vocab", "${vars.card}", "configs/transformer.cfg", "${vars.corpus}/train.conllu", "${vars.corpus}/dev.conllu"]
    outputs: ["${vars.runs}/pipeline"]

  - name: evaluate
    help: "Score the test set on gold words and on raw text"
    script:
      - python -m spacy_biaffine evaluate ${vars.corpus}/test.conllu --both --model ${vars.runs}/pipeline --gpu-id ${vars.gpu} -o metrics/${vars.name}.json

  - name: package
    help: "Build the vi_biaffine wheel and the plugin's wheel"
    script:
      - python -m spacy_biaffine package --model ${vars.runs}/pipeline -o packages/${vars.name}

  - name: run-on-sample
    help: "Run `all` on the small sample with a tiny encoder, without a network"
    script:
      - python scripts/tiny_encoder.py assets/sample/text.txt training/smoke/encoder
      - >-
        python -m spacy project run all . --force --vars.name smoke
        --vars.train assets/sample/train.conllu --vars.dev assets/sample/dev.conllu --vars.test assets/sample/dev.conllu
        --vars.encoder training/smoke/encoder --vars.steps 80 --vars.scorer=${vars.scorer} --vars.gpu ${vars.gpu}
        --vars.card assets/sample/README.md --vars.license MIT --vars.overrides " --components.biaffine_parser.model.encoder.width 96"

  - name: adapt
    help: "Continue training a small pipeline on your treebank, and score dev before and after"
    script:
      - python -m spacy_biaffine fetch "${vars.train}" "${vars.dev}"
      - >-
        python -m spacy_biaffine train "${vars.train}" --dev "${vars.dev}" -o ${vars.runs}/fine-tuned
        --config configs/fine-tune.cfg --source "${vars.source}" --gpu-id ${vars.gpu} --steps ${vars.fine_tune_steps} ${vars.overrides}
      - python -m spacy_biaffine export ${vars.runs}/fine-tuned ${vars.runs}/fine-tuned --license "${vars.license}"
