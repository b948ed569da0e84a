title: "spacy-biaffine"
description: "Train, evaluate and package Vietnamese dependency parsers. See docs/training.md."

# Override like this, with the folder: spacy project run all . --vars.scorer AOI
vars:
  # Names the folders under corpus/, training/, metrics/ and packages/.
  name: "vtb"
  # A CoNLL-U or CoNLL-X file, or a folder of them. These defaults are downloaded.
  train: "assets/vtb/vi_vtb-ud-train.conllu"
  dev: "assets/vtb/vi_vtb-ud-dev.conllu"
  test: "assets/vtb/vi_vtb-ud-test.conllu"
  # Raw text: a file or a folder.
  text: "assets/raw/corpus.viwiki.tar.gz"
  encoder: "FacebookAI/xlm-roberta-base"
  # BiAF or AOI, for the Vietnamese pipelines.
  scorer: "BiAF"
  gpu: -1
  steps: 1000
  # Self-training: the first model labels this many words, and a second trains on them and on gold.
  self_words: 330000
  self_steps: 1500
  learn_rate: 0.0015
  transformer_learn_rate: 0.00015
  # More overrides for `spacy train`, such as " --system.seed 1". On the command line the leading
  # space keeps the value from being read as an option.
  overrides: ""
  # What the wheel says about itself. Change both for your own treebank.
  license: "CC BY-SA 4.0"
  card: "assets/cards/transformer.md"
  release_steps: 1200
  teacher: "training/vtb/release"
  silver_words: 1010000
  student_steps: 7000
  # Folders with your copy of the VLSP 2020 data, and the paper's pretrained features.
  vlsp_first: "assets/vlsp/first"
  vlsp_second: "assets/vlsp/second"
  vlsp_test: "assets/vlsp/test"
  vlsp_vectors: "assets/vlsp/baomoi.window2.vn.model.bin.gz"
  vlsp_elmo: "assets/vlsp/elmo"
  vlsp_encoder: "vinai/phobert-base"
  # The pipeline that `fine-tune` starts from.
  source: "spacy_biaffine/bundled"
  fine_tune_steps: 300
  # For the AOI paper's parsers. Graphs are .sdp or CoNLL-U, and these defaults are downloaded.
  graphs_train: "assets/graphs/en_ewt-ud-train.conllu"
  graphs_dev: "assets/graphs/en_ewt-ud-dev.conllu"
  graphs_test: "assets/graphs/en_ewt-ud-test.conllu"
  # Your own Penn brackets, such as PTB or CTB: files or folders.
  brackets_train: "assets/brackets/train.ptb"
  brackets_dev: "assets/brackets/dev.ptb"
  brackets_test: "assets/brackets/test.ptb"
  lang: "xx"
  aoi_steps: 30000
  # AOI or BiAF, for `trees`, `graphs` and `brackets`.
  aoi_scorer: "AOI"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: [fetch, convert, segment, tokenizer, vectors, train, self-label, self-train, export, evaluate, package]
  smoke: [run-on-sample]
  release: [fetch, convert, segment, tokenizer, vectors, release-split, release-train, release-export, release-evaluate]
  distil: [fetch, convert, segment, tokenizer, vectors, release-split, label, student-train, student-export]
  bundle: [fetch, convert, segment, tokenizer, vectors, release-split, release-train, release-export, label, student-train, student-export, student-bundle]
  ablations: [fetch, convert, segment, tokenizer, vectors, elmo, ablation-table]
  vlsp: [vlsp-convert, vlsp-train, vlsp-evaluate]
  fine-tune: [fine-tune-train, fine-tune-export]
  trees: [trees-train, trees-evaluate]
  graphs: [graphs-train, graphs-evaluate]
  brackets: [brackets-train, brackets-evaluate]
  scorers: [scorer-table]

commands:
  - name: fetch
    help: "Download and verify the public data, or copy it from SPACY_BIAFFINE_DATA"
    script:
      - "python -m spacy_biaffine fetch '${vars.train}' '${vars.dev}' '${vars.test}' '${vars.text}'"

  - name: convert
    help: "Check the treebank and write it as clean CoNLL-U"
    script:
      - "python -m spacy_biaffine convert '${vars.train}' -o corpus/${vars.name}/train.conllu"
      - "python -m spacy_biaffine convert '${vars.dev}' -o corpus/${vars.name}/dev.conllu"
      - "python -m spacy_biaffine convert '${vars.test}' -o corpus/${vars.name}/test.conllu"

  - name: segment
    help: "Split the raw text into sentences and words"
    script:
      - "python -m spacy_biaffine segment '${vars.text}' -o corpus/${vars.name}/text.txt"
    deps: ["${vars.text}"]
    outputs: ["corpus/${vars.name}/text.txt"]

  - name: tokenizer
    help: "Learn corrections to pyvi's word boundaries"
    script:
      - "python -m spacy_biaffine train-tokenizer corpus/${vars.name}/train.conllu corpus/${vars.name}/corrections.json --text corpus/${vars.name}/text.txt"
    deps: ["corpus/${vars.name}/train.conllu", "corpus/${vars.name}/text.txt"]
    outputs: ["corpus/${vars.name}/corrections.json"]

  - name: vectors
    help: "Train static vectors"
    script:
      - "python -m spacy_biaffine train-vectors corpus/${vars.name}/text.txt corpus/${vars.name}/vectors.bin"
      - "python -m spacy_biaffine convert-vectors corpus/${vars.name}/vectors.bin corpus/${vars.name}/vectors --max-words 50000 --treebank '${vars.train}'"
    deps: ["corpus/${vars.name}/text.txt"]
    outputs: ["corpus/${vars.name}/vectors.bin", "corpus/${vars.name}/vectors"]

  - name: train
    help: "Train the transformer pipeline. Run it again to continue an interrupted run"
    script:
      - >-
        python -m spacy train configs/transformer.cfg -o training/${vars.name}/run --gpu-id ${vars.gpu}
        --paths.train corpus/${vars.name}/train.conllu --paths.dev corpus/${vars.name}/dev.conllu
        --paths.vectors corpus/${vars.name}/vectors --paths.corrections corpus/${vars.name}/corrections.json
        --paths.checkpoint training/${vars.name}/run/checkpoint
        --components.transformer.model.name '${vars.encoder}'
        --components.biaffine_parser.model.arc_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --components.biaffine_parser.model.label_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --training.max_steps ${vars.steps} --training.optimizer.learn_rate ${vars.learn_rate}
        --training.optimizer.transformer_learn_rate ${vars.transformer_learn_rate} ${vars.overrides}
    deps: ["configs/transformer.cfg", "corpus/${vars.name}/train.conllu", "corpus/${vars.name}/dev.conllu", "corpus/${vars.name}/vectors", "corpus/${vars.name}/corrections.json"]
    outputs: ["training/${vars.name}/run/model-last"]

  - name: self-label
    help: "Have that pipeline label raw text. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine label corpus/${vars.name}/text.txt -o corpus/${vars.name}/own-silver
        --model training/${vars.name}/run/model-last --precision int8 --gpu-id ${vars.gpu} --words ${vars.self_words}
        --like corpus/${vars.name}/train.conllu --exclude corpus/${vars.name}/test.conllu corpus/${vars.name}/dev.conllu

  - name: self-train
    help: "Train it anew on gold and model-labelled trees"
    script:
      - >-
        python -m spacy train configs/transformer.cfg -o training/${vars.name}/self-run --gpu-id ${vars.gpu}
        --paths.train corpus/${vars.name}/train.conllu --paths.dev corpus/${vars.name}/dev.conllu
        --paths.silver corpus/${vars.name}/own-silver --corpora.train.gold_share 0.55
        --paths.vectors corpus/${vars.name}/vectors --paths.corrections corpus/${vars.name}/corrections.json
        --paths.checkpoint training/${vars.name}/self-run/checkpoint
        --components.transformer.model.name '${vars.encoder}'
        --components.biaffine_parser.model.arc_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --components.biaffine_parser.model.label_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --training.max_steps ${vars.self_steps} --training.optimizer.learn_rate ${vars.learn_rate}
        --training.optimizer.transformer_learn_rate ${vars.transformer_learn_rate} ${vars.overrides}
    deps: ["configs/transformer.cfg", "corpus/${vars.name}/train.conllu", "corpus/${vars.name}/dev.conllu", "corpus/${vars.name}/own-silver", "corpus/${vars.name}/vectors"]
    outputs: ["training/${vars.name}/self-run/model-last"]

  - name: export
    help: "Trim the encoder's vocabulary, calibrate the probabilities and add the model card"
    script:
      - "python -m spacy_biaffine export training/${vars.name}/self-run/model-last training/${vars.name}/pipeline --trim corpus/${vars.name}/text.txt --calibrate corpus/${vars.name}/dev.conllu --card '${vars.card}' --license '${vars.license}'"
    deps: ["training/${vars.name}/self-run/model-last", "${vars.card}"]
    outputs: ["training/${vars.name}/pipeline"]

  - name: evaluate
    help: "Score the test set on gold words and on raw text"
    script:
      - "python -m spacy_biaffine evaluate corpus/${vars.name}/test.conllu --both --model training/${vars.name}/pipeline --gpu-id ${vars.gpu} -o metrics/${vars.name}.json"

  - name: package
    help: "Build the vi_biaffine wheel and the plugin's wheel"
    script:
      - "python -m spacy_biaffine package --model training/${vars.name}/pipeline -o packages/${vars.name}"

  - name: run-on-sample
    help: "Run `all` on the small sample with a tiny encoder, without a network"
    script:
      - "python scripts/tiny_encoder.py assets/sample/text.txt training/smoke/encoder"
      - >-
        python -m spacy project run all . --force --vars.name smoke --vars.text assets/sample/text.txt
        --vars.train assets/sample/train.conllu --vars.dev assets/sample/dev.conllu --vars.test assets/sample/dev.conllu
        --vars.encoder training/smoke/encoder --vars.steps 60 --vars.self_steps 60 --vars.transformer_learn_rate 0.002
        --vars.scorer ${vars.scorer} --vars.gpu ${vars.gpu} --vars.card assets/sample/README.md --vars.license MIT

  - name: release-split
    help: "Add most of dev to train. Dev's XPOS tags are another set, so they are left out"
    script:
      - "python -m spacy_biaffine convert corpus/${vars.name}/dev.conllu --without-xpos --split 85:15 -o corpus/${vars.name}/dev-added.conllu corpus/${vars.name}/release-dev.conllu"
      - "python -m spacy_biaffine convert corpus/${vars.name}/train.conllu corpus/${vars.name}/dev-added.conllu -o corpus/${vars.name}/release-train.conllu"
      # Dev is annotated a little differently, so the student is calibrated on a part of train.
      - "python -m spacy_biaffine convert corpus/${vars.name}/train.conllu --split 85:15 -o corpus/${vars.name}/train-kept.conllu corpus/${vars.name}/calibration.conllu"
      - "python -m spacy_biaffine convert corpus/${vars.name}/train-kept.conllu corpus/${vars.name}/dev-added.conllu -o corpus/${vars.name}/student-train.conllu"

  - name: release-train
    help: "Train the transformer pipeline on train and most of dev"
    script:
      - >-
        python -m spacy train configs/transformer.cfg -o training/${vars.name}/release-run --gpu-id ${vars.gpu}
        --paths.train corpus/${vars.name}/release-train.conllu --paths.dev corpus/${vars.name}/release-dev.conllu
        --paths.vectors corpus/${vars.name}/vectors --paths.corrections corpus/${vars.name}/corrections.json
        --paths.checkpoint training/${vars.name}/release-run/checkpoint
        --components.transformer.model.name '${vars.encoder}'
        --components.biaffine_parser.model.arc_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --components.biaffine_parser.model.label_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --training.max_steps ${vars.release_steps} --training.eval_frequency 200 --training.optimizer.learn_rate ${vars.learn_rate}
        --training.optimizer.transformer_learn_rate ${vars.transformer_learn_rate} ${vars.overrides}
    deps: ["configs/transformer.cfg", "corpus/${vars.name}/release-train.conllu", "corpus/${vars.name}/vectors", "corpus/${vars.name}/corrections.json"]
    outputs: ["training/${vars.name}/release-run/model-best"]

  - name: release-export
    help: "Trim the best checkpoint on the rest of dev"
    script:
      - "python -m spacy_biaffine export training/${vars.name}/release-run/model-best training/${vars.name}/release --trim corpus/${vars.name}/text.txt --calibrate corpus/${vars.name}/release-dev.conllu --card '${vars.card}' --license '${vars.license}'"
    deps: ["training/${vars.name}/release-run/model-best", "${vars.card}"]
    outputs: ["training/${vars.name}/release"]

  - name: release-evaluate
    help: "Score the release pipeline on the test set"
    script:
      - "python -m spacy_biaffine evaluate corpus/${vars.name}/test.conllu --both --model training/${vars.name}/release --gpu-id ${vars.gpu} -o metrics/${vars.name}-release.json"

  - name: label
    help: "Have the teacher label raw text. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine label corpus/${vars.name}/text.txt -o corpus/${vars.name}/silver
        --model '${vars.teacher}' --precision int8 --gpu-id ${vars.gpu} --words ${vars.silver_words}
        --like corpus/${vars.name}/release-train.conllu --exclude corpus/${vars.name}/test.conllu corpus/${vars.name}/dev.conllu

  - name: student-train
    help: "Train the small pipeline on gold and model-labelled trees"
    script:
      - "python -m spacy_biaffine convert-vectors corpus/${vars.name}/vectors.bin corpus/${vars.name}/small-vectors --max-words 25000 --width 64"
      - >-
        python -m spacy train configs/small.cfg -o training/${vars.name}/student-run --gpu-id ${vars.gpu}
        --paths.train corpus/${vars.name}/student-train.conllu --paths.dev corpus/${vars.name}/release-dev.conllu
        --paths.silver corpus/${vars.name}/silver --paths.vectors corpus/${vars.name}/small-vectors
        --paths.corrections corpus/${vars.name}/corrections.json --paths.checkpoint training/${vars.name}/student-run/checkpoint
        --components.biaffine_parser.model.arc_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --components.biaffine_parser.model.label_scorer.@architectures spacy_biaffine.${vars.scorer}.v1
        --training.max_steps ${vars.student_steps} ${vars.overrides}
    deps: ["configs/small.cfg", "corpus/${vars.name}/student-train.conllu", "corpus/${vars.name}/silver", "corpus/${vars.name}/vectors.bin"]
    outputs: ["training/${vars.name}/student-run/model-last"]

  - name: student-export
    help: "Round the small pipeline's weights and score it"
    script:
      - "python -m spacy_biaffine export training/${vars.name}/student-run/model-last training/${vars.name}/student --half --calibrate corpus/${vars.name}/calibration.conllu --license '${vars.license}'"
      - "python -m spacy_biaffine evaluate corpus/${vars.name}/test.conllu --both --model training/${vars.name}/student -o metrics/${vars.name}-student.json"

  - name: student-bundle
    help: "Replace the pipeline inside the package"
    script:
      - "python -m spacy_biaffine export training/${vars.name}/student spacy_biaffine/bundled --card spacy_biaffine/bundled/README.md"

  - name: elmo
    help: "Pre-train a small ELMo"
    script:
      - "python -m spacy_biaffine train-elmo corpus/${vars.name}/text.txt corpus/${vars.name}/elmo --words 1000000"
    deps: ["corpus/${vars.name}/text.txt"]
    outputs: ["corpus/${vars.name}/elmo"]

  - name: ablation-table
    help: "Train and score the joint model and its ablations"
    script:
      - >-
        python scripts/ablations.py --output training/${vars.name}/ablations --encoder '${vars.encoder}'
        --train corpus/${vars.name}/train.conllu --dev corpus/${vars.name}/dev.conllu --test corpus/${vars.name}/test.conllu
        --vectors corpus/${vars.name}/vectors --elmo corpus/${vars.name}/elmo --corrections corpus/${vars.name}/corrections.json

  - name: vlsp-convert
    help: "Split the first VLSP release 7:1:2, and add the second to train"
    script:
      - "python -m spacy_biaffine convert '${vars.vlsp_first}' --split 7:1:2 -o corpus/vlsp/first-train.conllu corpus/vlsp/dev.conllu corpus/vlsp/test.conllu"
      - "python -m spacy_biaffine convert corpus/vlsp/first-train.conllu '${vars.vlsp_second}' -o corpus/vlsp/train.conllu"
      - "python -m spacy_biaffine convert-vectors '${vars.vlsp_vectors}' corpus/vlsp/vectors --treebank corpus/vlsp/train.conllu"

  - name: vlsp-train
    help: "Train the joint model with the paper's settings"
    script:
      - >-
        python -m spacy train configs/joint.cfg -o training/vlsp --gpu-id ${vars.gpu}
        --paths.train corpus/vlsp/train.conllu --paths.dev corpus/vlsp/dev.conllu --paths.vectors corpus/vlsp/vectors
        --paths.elmo '${vars.vlsp_elmo}' --paths.checkpoint training/vlsp/checkpoint
        --options.encoder '${vars.vlsp_encoder}' ${vars.overrides}
    deps: ["configs/joint.cfg", "corpus/vlsp/train.conllu", "corpus/vlsp/vectors"]
    outputs: ["training/vlsp/model-best"]

  - name: vlsp-evaluate
    help: "The paper's Table 3, then its Tables 4 to 6 on the shared task's test files"
    script:
      - "python -m spacy_biaffine evaluate corpus/vlsp/test.conllu --keep-tags --model training/vlsp/model-best --gpu-id ${vars.gpu}"
      - "python -m spacy_biaffine evaluate '${vars.vlsp_test}' --both --keep-tags --model training/vlsp/model-best --gpu-id ${vars.gpu} -o metrics/vlsp.json"

  - name: fine-tune-train
    help: "Continue training the small pipeline on your treebank, with its new labels"
    script:
      - "python -m spacy_biaffine fetch '${vars.train}' '${vars.dev}'"
      - "python -m spacy_biaffine convert '${vars.train}' -o corpus/${vars.name}/train.conllu"
      - "python -m spacy_biaffine convert '${vars.dev}' -o corpus/${vars.name}/dev.conllu"
      - >-
        python -m spacy train configs/fine-tune.cfg -o training/${vars.name}/fine-tune-run --gpu-id ${vars.gpu}
        --paths.source '${vars.source}' --paths.train corpus/${vars.name}/train.conllu --paths.dev corpus/${vars.name}/dev.conllu
        --training.max_steps ${vars.fine_tune_steps} ${vars.overrides}

  - name: fine-tune-export
    help: "Calibrate the best checkpoint, and score dev before and after"
    script:
      - "python -m spacy_biaffine export training/${vars.name}/fine-tune-run/model-best training/${vars.name}/fine-tuned --calibrate corpus/${vars.name}/dev.conllu --license '${vars.license}'"
      - "python -m spacy_biaffine evaluate corpus/${vars.name}/dev.conllu --model '${vars.source}'"
      - "python -m spacy_biaffine evaluate corpus/${vars.name}/dev.conllu --model training/${vars.name}/fine-tuned"

  - name: trees-train
    help: "Train the AOI paper's parser for trees"
    script:
      - "python -m spacy_biaffine fetch '${vars.train}' '${vars.dev}' '${vars.test}'"
      - "python -m spacy_biaffine convert '${vars.train}' -o corpus/${vars.name}/trees-train.conllu"
      - "python -m spacy_biaffine convert '${vars.dev}' -o corpus/${vars.name}/trees-dev.conllu"
      - >-
        python -m spacy train configs/aoi.cfg -o training/${vars.name}/trees --gpu-id ${vars.gpu}
        --options.parser biaffine_parser --nlp.lang ${vars.lang} --paths.checkpoint training/${vars.name}/trees/checkpoint
        --paths.train corpus/${vars.name}/trees-train.conllu --paths.dev corpus/${vars.name}/trees-dev.conllu
        --components.parser.model.arc_scorer.@architectures spacy_biaffine.${vars.aoi_scorer}.v1
        --components.parser.model.label_scorer.@architectures spacy_biaffine.${vars.aoi_scorer}.v1
        --training.max_steps ${vars.aoi_steps} ${vars.overrides}

  - name: trees-evaluate
    help: "Score the test trees, with gold tags"
    script:
      - "python -m spacy_biaffine evaluate '${vars.test}' --task trees --keep-tags --model training/${vars.name}/trees/model-best --gpu-id ${vars.gpu} -o metrics/${vars.name}-trees.json"

  - name: graphs-train
    help: "Train the AOI paper's parser for graphs"
    script:
      - "python -m spacy_biaffine fetch '${vars.graphs_train}' '${vars.graphs_dev}' '${vars.graphs_test}'"
      - "python -m spacy_biaffine convert '${vars.graphs_train}' -o corpus/${vars.name}/graphs-train.conllu"
      - "python -m spacy_biaffine convert '${vars.graphs_dev}' -o corpus/${vars.name}/graphs-dev.conllu"
      - >-
        python -m spacy train configs/aoi.cfg -o training/${vars.name}/graphs --gpu-id ${vars.gpu}
        --options.parser biaffine_graph_parser --nlp.lang ${vars.lang} --paths.checkpoint training/${vars.name}/graphs/checkpoint
        --paths.train corpus/${vars.name}/graphs-train.conllu --paths.dev corpus/${vars.name}/graphs-dev.conllu
        --components.parser.model.arc_scorer.@architectures spacy_biaffine.${vars.aoi_scorer}.v1
        --components.parser.model.label_scorer.@architectures spacy_biaffine.${vars.aoi_scorer}.v1
        --training.max_steps ${vars.aoi_steps} ${vars.overrides}

  - name: graphs-evaluate
    help: "Score the test graphs, with gold tags"
    script:
      - "python -m spacy_biaffine evaluate '${vars.graphs_test}' --task graphs --keep-tags --model training/${vars.name}/graphs/model-best --gpu-id ${vars.gpu} -o metrics/${vars.name}-graphs.json"

  - name: brackets-train
    help: "Train the AOI paper's parser for brackets"
    script:
      - "python -m spacy_biaffine fetch '${vars.brackets_train}' '${vars.brackets_dev}' '${vars.brackets_test}'"
      - "python -m spacy_biaffine convert '${vars.brackets_train}' -o corpus/${vars.name}/brackets-train.conllu"
      - "python -m spacy_biaffine convert '${vars.brackets_dev}' -o corpus/${vars.name}/brackets-dev.conllu"
      - >-
        python -m spacy train configs/aoi.cfg -o training/${vars.name}/brackets --gpu-id ${vars.gpu}
        --options.parser biaffine_constituency_parser --nlp.lang ${vars.lang} --paths.checkpoint training/${vars.name}/brackets/checkpoint
        --paths.train corpus/${vars.name}/brackets-train.conllu --paths.dev corpus/${vars.name}/brackets-dev.conllu
        --components.parser.model.arc_scorer.@architectures spacy_biaffine.${vars.aoi_scorer}.v1
        --components.parser.model.label_scorer.@architectures spacy_biaffine.${vars.aoi_scorer}.v1
        --training.max_steps ${vars.aoi_steps} ${vars.overrides}

  - name: brackets-evaluate
    help: "Score the test brackets, with gold tags"
    script:
      - "python -m spacy_biaffine evaluate '${vars.brackets_test}' --task brackets --keep-tags --model training/${vars.name}/brackets/model-best --gpu-id ${vars.gpu} -o metrics/${vars.name}-brackets.json"

  - name: scorer-table
    help: "Compare BiAF, AOI and their variants on all three tasks"
    script:
      - "python -m spacy_biaffine fetch '${vars.train}' '${vars.dev}' '${vars.test}' '${vars.graphs_train}' '${vars.graphs_dev}' '${vars.graphs_test}' '${vars.brackets_train}' '${vars.brackets_test}'"
      - >-
        python scripts/scorers.py --output training/${vars.name}/scorers --trees '${vars.train}' '${vars.dev}' '${vars.test}'
        --graphs '${vars.graphs_train}' '${vars.graphs_dev}' '${vars.graphs_test}' --brackets '${vars.brackets_train}' '${vars.brackets_test}'
