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
  # More gold for the teacher, and a second test set that `label` must not take sentences from.
  story: "assets/vtb-extra/vi_vtb-ud-dev-1.conllu"
  everyday: "assets/vtb-extra/NewTest.conllu"
  # Raw text: a file or a folder.
  text: "assets/raw/corpus.viwiki.tar.gz"
  # A Hugging Face name or a folder, and BiAF or AOI. If empty, each config's own.
  encoder: ""
  scorer: ""
  gpu: -1
  steps: 1500
  # Self-training: the first model labels this many words, and a second trains on them and on gold.
  self_words: 180000
  self_steps: 1500
  learn_rate: 0.002
  transformer_learn_rate: 0.00015
  # More overrides of the config, such as " --system.seed 1". On the command line the leading
  # space keeps the value from being read as an option.
  overrides: ""
  # What the wheel says about itself. Change both for your own treebank.
  license: "CC BY-SA 4.0"
  card: "assets/cards/transformer.md"
  release_steps: 3600
  teacher: "training/${vars.name}/release"
  silver_words: 1010000
  student_steps: 7000
  # For `bundle`, the teacher labels this many words of everyday text and of `text`.
  everyday_words: 260000
  bundle_words: 1720000
  bundle_steps: 15000
  # `compress` narrows the first of these, and both teach it. The second is best one from `distil`.
  wide: "training/${vars.name}/student"
  second_teacher: "training/${vars.name}/student"
  compress_steps: 15000
  # The pipeline that `fine-tune` starts from.
  source: "spacy_biaffine/bundled"
  fine_tune_steps: 300
  # Those of experiments/project.yml, which explains them.
  vlsp_first: "assets/vlsp/first"
  vlsp_second: "assets/vlsp/second"
  vlsp_test: "assets/vlsp/test"
  vlsp_vectors: "assets/vlsp/baomoi.window2.vn.model.bin.gz"
  vlsp_elmo: "assets/vlsp/elmo"
  vlsp_encoder: "vinai/phobert-base"
  graphs_train: "assets/graphs/en_ewt-ud-train.conllu"
  graphs_dev: "assets/graphs/en_ewt-ud-dev.conllu"
  graphs_test: "assets/graphs/en_ewt-ud-test.conllu"
  brackets_train: "assets/brackets/train.ptb"
  brackets_dev: "assets/brackets/dev.ptb"
  brackets_test: "assets/brackets/test.ptb"
  lang: "xx"
  aoi_steps: 30000
  aoi_scorer: "AOI"
  # Shorthands for the steps below.
  corpus: "corpus/${vars.name}"
  runs: "training/${vars.name}"
  written: "assets/written/reviews.txt assets/written/commands.txt assets/written/chat.txt"
  held_out: "corpus/${vars.name}/test.conllu corpus/${vars.name}/release-dev.conllu corpus/${vars.name}/story-dev.conllu"
  experiment: "python experiments/run.py name=${vars.name} gpu=${vars.gpu} lang=${vars.lang} aoi_steps=${vars.aoi_steps} aoi_scorer=${vars.aoi_scorer}"

directories: ["corpus", "training", "metrics", "packages"]

workflows:
  all: [fetch, convert, segment, tokenizer, vectors, train, self-label, self-train, export, evaluate, package]
  smoke: [run-on-sample]
  release: [fetch, convert, segment, release-split, release-train, release-export, release-evaluate, release-package]
  distil: [fetch, convert, segment, tokenizer, vectors, release-split, label, student-train, student-export]
  bundle: [fetch, convert, segment, release-split, everyday-text, boundaries, restorer, release-train, release-export, bundle-label, bundle-train, student-export, compress-label, compress-train, compress-bundle]
  compress: [fetch, convert, release-split, everyday-text, compress-label, compress-train, compress-bundle]
  fine-tune: [fine-tune-train, fine-tune-export]
  # These run steps of experiments/project.yml in this folder.
  ablations: [fetch, convert, segment, tokenizer, vectors, elmo, ablation-table]
  vlsp: [vlsp-convert, vlsp-train, vlsp-evaluate]
  trees: [trees-train, trees-evaluate]
  graphs: [graphs-train, graphs-evaluate]
  brackets: [brackets-train, brackets-evaluate]
  scorers: [scorer-table]

commands:
  - name: fetch
    help: "Download and verify the public data, or copy it from SPACY_BIAFFINE_DATA"
    script:
      - python -m spacy_biaffine fetch "${vars.train}" "${vars.dev}" "${vars.test}" "${vars.text}"

  - name: convert
    help: "Check the treebank and write it as clean CoNLL-U"
    script:
      - python -m spacy_biaffine convert "${vars.train}" -o ${vars.corpus}/train.conllu
      - python -m spacy_biaffine convert "${vars.dev}" -o ${vars.corpus}/dev.conllu
      - python -m spacy_biaffine convert "${vars.test}" -o ${vars.corpus}/test.conllu

  - name: segment
    help: "Split the raw text into sentences and words"
    script:
      - python -m spacy_biaffine segment "${vars.text}" --plain -o ${vars.corpus}/text.txt
    deps: ["${vars.text}"]
    outputs: ["${vars.corpus}/text.txt"]

  - name: tokenizer
    help: "Learn corrections to pyvi's word boundaries"
    script:
      - python -m spacy_biaffine train-tokenizer ${vars.corpus}/train.conllu ${vars.corpus}/corrections.json --text ${vars.corpus}/text.txt
    deps: ["${vars.corpus}/train.conllu", "${vars.corpus}/text.txt"]
    outputs: ["${vars.corpus}/corrections.json"]

  - name: vectors
    help: "Train static vectors"
    script:
      - python -m spacy_biaffine train-vectors ${vars.corpus}/text.txt ${vars.corpus}/vectors.bin
      - python -m spacy_biaffine convert-vectors ${vars.corpus}/vectors.bin ${vars.corpus}/vectors --max-words 50000 --treebank "${vars.train}"
    deps: ["${vars.corpus}/text.txt"]
    outputs: ["${vars.corpus}/vectors.bin", "${vars.corpus}/vectors"]

  - name: train
    help: "Train the transformer pipeline. Run it again to continue an interrupted run"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/train.conllu --dev ${vars.corpus}/dev.conllu -o ${vars.runs}/run --run-only
        --config configs/transformer.cfg --encoder "${vars.encoder}" --scorer "${vars.scorer}" --gpu-id ${vars.gpu} --steps ${vars.steps}
        --paths.vectors ${vars.corpus}/vectors --paths.corrections ${vars.corpus}/corrections.json
        --training.optimizer.learn_rate ${vars.learn_rate} --training.optimizer.transformer_learn_rate ${vars.transformer_learn_rate} ${vars.overrides}
    deps: ["configs/transformer.cfg", "${vars.corpus}/train.conllu", "${vars.corpus}/dev.conllu", "${vars.corpus}/vectors", "${vars.corpus}/corrections.json"]
    outputs: ["${vars.runs}/run/model-last"]

  - name: self-label
    help: "Have that pipeline label raw text. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine label ${vars.corpus}/text.txt -o ${vars.corpus}/own-silver
        --model ${vars.runs}/run/model-last --precision int8 --gpu-id ${vars.gpu} --words ${vars.self_words}
        --like ${vars.corpus}/train.conllu --exclude ${vars.corpus}/test.conllu ${vars.corpus}/dev.conllu
    deps: ["${vars.runs}/run/model-last", "${vars.corpus}/text.txt", "${vars.corpus}/train.conllu", "${vars.corpus}/dev.conllu", "${vars.corpus}/test.conllu"]

  - name: self-train
    help: "Train it anew on gold and model-labelled trees"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/train.conllu --dev ${vars.corpus}/dev.conllu -o ${vars.runs}/self-run --run-only
        --config configs/transformer.cfg --encoder "${vars.encoder}" --scorer "${vars.scorer}" --gpu-id ${vars.gpu} --steps ${vars.self_steps}
        --paths.silver ${vars.corpus}/own-silver --corpora.train.gold_share 0.55
        --paths.vectors ${vars.corpus}/vectors --paths.corrections ${vars.corpus}/corrections.json
        --training.optimizer.learn_rate ${vars.learn_rate} --training.optimizer.transformer_learn_rate ${vars.transformer_learn_rate} ${vars.overrides}
    deps: ["configs/transformer.cfg", "${vars.corpus}/train.conllu", "${vars.corpus}/dev.conllu", "${vars.corpus}/own-silver", "${vars.corpus}/vectors", "${vars.corpus}/corrections.json"]
    outputs: ["${vars.runs}/self-run/model-last"]

  - name: export
    help: "Trim the encoder's vocabulary, round the weights, calibrate the probabilities and add the model card"
    script:
      - python -m spacy_biaffine export ${vars.runs}/self-run/model-last ${vars.runs}/pipeline --trim ${vars.corpus}/text.txt --half --calibrate ${vars.corpus}/dev.conllu --card "${vars.card}" --license "${vars.license}"
    deps: ["${vars.runs}/self-run/model-last", "${vars.corpus}/text.txt", "${vars.corpus}/dev.conllu", "${vars.card}"]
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
        python -m spacy project run all . --force --vars.name smoke --vars.text assets/sample/text.txt
        --vars.train assets/sample/train.conllu --vars.dev assets/sample/dev.conllu --vars.test assets/sample/dev.conllu
        --vars.encoder training/smoke/encoder --vars.steps 60 --vars.self_steps 60 --vars.transformer_learn_rate 0.002
        --vars.scorer=${vars.scorer} --vars.gpu ${vars.gpu} --vars.card assets/sample/README.md --vars.license MIT
        --vars.overrides " --components.biaffine_parser.model.encoder.width 96 --components.biaffine_parser.model.members 2"

  - name: release-split
    help: "Add most of dev and the story to train, each marked with its annotation style"
    script:
      - python -m spacy_biaffine fetch "${vars.story}" "${vars.everyday}"
      # Dev's XPOS tags are another set.
      - python -m spacy_biaffine convert ${vars.corpus}/dev.conllu --without-xpos --style dev --split 85:15 -o ${vars.corpus}/dev-added.conllu ${vars.corpus}/release-dev.conllu
      - python -m spacy_biaffine convert-story "${vars.story}" --like ${vars.corpus}/train.conllu -o ${vars.corpus}/story-train.conllu ${vars.corpus}/story-dev.conllu
      - python -m spacy_biaffine convert ${vars.corpus}/train.conllu ${vars.corpus}/dev-added.conllu ${vars.corpus}/story-train.conllu -o ${vars.corpus}/release-train.conllu
      # Dev is annotated a little differently, so the student is calibrated on a part of train.
      - python -m spacy_biaffine convert ${vars.corpus}/train.conllu --split 85:15 -o ${vars.corpus}/train-kept.conllu ${vars.corpus}/calibration.conllu
      - python -m spacy_biaffine convert ${vars.corpus}/train-kept.conllu ${vars.corpus}/dev-added.conllu ${vars.corpus}/story-train.conllu -o ${vars.corpus}/student-train.conllu

  - name: release-train
    help: "Train the teacher on all that gold"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/release-train.conllu --dev ${vars.corpus}/release-dev.conllu -o ${vars.runs}/release-run --run-only
        --config configs/teacher.cfg --encoder "${vars.encoder}" --scorer "${vars.scorer}" --gpu-id ${vars.gpu} --steps ${vars.release_steps}
        --paths.vectors spacy_biaffine/bundled --training.optimizer.learn_rate ${vars.learn_rate} ${vars.overrides}
    deps: ["configs/teacher.cfg", "${vars.corpus}/release-train.conllu", "${vars.corpus}/release-dev.conllu"]
    outputs: ["${vars.runs}/release-run/model-last"]

  - name: release-export
    help: "Trim its vocabulary, round its weights and calibrate it"
    script:
      - python -m spacy_biaffine export ${vars.runs}/release-run/model-last ${vars.runs}/release --trim ${vars.corpus}/text.txt --half --precision int8 --calibrate ${vars.corpus}/release-dev.conllu --card "${vars.card}" --license "${vars.license}"
    deps: ["${vars.runs}/release-run/model-last", "${vars.corpus}/text.txt", "${vars.corpus}/release-dev.conllu", "${vars.card}"]
    outputs: ["${vars.runs}/release"]

  - name: release-evaluate
    help: "Score the teacher on the test set"
    script:
      - python -m spacy_biaffine evaluate ${vars.corpus}/test.conllu --both --model ${vars.runs}/release --gpu-id ${vars.gpu} -o metrics/${vars.name}-release.json

  - name: release-package
    help: "Build the teacher's vi_biaffine wheel and the plugin's wheel"
    script:
      - python -m spacy_biaffine package --model ${vars.runs}/release -o packages/${vars.name}-release

  - name: label
    help: "Have the teacher label raw text. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine label ${vars.corpus}/text.txt -o ${vars.corpus}/silver
        --model "${vars.teacher}" --precision int8 --gpu-id ${vars.gpu} --words ${vars.silver_words}
        --like ${vars.corpus}/release-train.conllu --exclude ${vars.corpus}/test.conllu ${vars.corpus}/dev.conllu ${vars.corpus}/story-dev.conllu "${vars.everyday}"
    # The teacher may be an installed package, which weasel cannot look for. `label` checks it.
    deps: ["${vars.corpus}/text.txt", "${vars.corpus}/release-train.conllu", "${vars.corpus}/dev.conllu", "${vars.corpus}/test.conllu"]

  - name: student-train
    help: "Train the small pipeline on gold and model-labelled trees"
    script:
      - python -m spacy_biaffine convert-vectors ${vars.corpus}/vectors.bin ${vars.corpus}/small-vectors --max-words 25000 --width 64
      - >-
        python -m spacy_biaffine train ${vars.corpus}/student-train.conllu --dev ${vars.corpus}/release-dev.conllu -o ${vars.runs}/student-run --run-only
        --config configs/small.cfg --scorer "${vars.scorer}" --gpu-id ${vars.gpu} --steps ${vars.student_steps}
        --paths.silver ${vars.corpus}/silver --paths.vectors ${vars.corpus}/small-vectors --paths.corrections ${vars.corpus}/corrections.json ${vars.overrides}
    deps: ["configs/small.cfg", "${vars.corpus}/student-train.conllu", "${vars.corpus}/release-dev.conllu", "${vars.corpus}/silver", "${vars.corpus}/vectors.bin", "${vars.corpus}/corrections.json"]
    outputs: ["${vars.runs}/student-run/model-last"]

  - name: everyday-text
    help: "Fetch conversation, questions, law, English and a word list, and segment them"
    script:
      - python scripts/everyday_text.py ${vars.corpus}
      - python -m spacy_biaffine segment ${vars.corpus}/conversation.raw.txt --input-format text --plain -o ${vars.corpus}/conversation.txt
      - python -m spacy_biaffine segment ${vars.corpus}/questions.raw.txt --input-format text --plain -o ${vars.corpus}/questions.txt
      - python -m spacy_biaffine segment ${vars.corpus}/law.raw.txt --input-format text --plain -o ${vars.corpus}/law.txt
      - python -m spacy_biaffine segment ${vars.corpus}/english.raw.txt --input-format text --plain -o ${vars.corpus}/english.txt

  - name: boundaries
    help: "Train the word boundaries of the bundled tokenizer"
    script:
      - >-
        python -m spacy_biaffine train-boundaries ${vars.corpus}/release-train.conllu ${vars.written} -o ${vars.corpus}/boundaries
        --text ${vars.corpus}/text.txt ${vars.corpus}/conversation.txt ${vars.corpus}/questions.txt ${vars.corpus}/law.txt
        --words ${vars.corpus}/words.raw.txt --exclude ${vars.held_out} ${vars.corpus}/talpco.raw.txt "${vars.everyday}"

  - name: restorer
    help: "Train its restorer of diacritics and chat spellings"
    script:
      - >-
        python -m spacy_biaffine train-restorer ${vars.corpus}/text.txt ${vars.corpus}/law.txt ${vars.corpus}/english.txt ${vars.corpus}/english.txt -o ${vars.corpus}/restorer
        --stress ${vars.corpus}/conversation.txt ${vars.corpus}/questions.txt ${vars.corpus}/release-train.conllu ${vars.corpus}/release-train.conllu ${vars.written} ${vars.written}
        --words ${vars.corpus}/words.raw.txt --exclude ${vars.held_out} ${vars.corpus}/talpco.raw.txt "${vars.everyday}"

  - name: bundle-label
    help: "Have the teacher label text of every genre. Run it again to continue"
    script:
      - python -m spacy_biaffine segment ${vars.corpus}/questions.raw.txt ${vars.corpus}/conversation.raw.txt --input-format text -o ${vars.corpus}/everyday.words.txt
      - python -m spacy_biaffine segment ${vars.corpus}/law.raw.txt --input-format text -o ${vars.corpus}/law.words.txt
      - python -m spacy_biaffine segment "${vars.text}" -o ${vars.corpus}/text.words.txt
      - >-
        python -m spacy_biaffine label ${vars.corpus}/everyday.words.txt -o ${vars.corpus}/bundle-silver/everyday --words ${vars.everyday_words}
        --model "${vars.teacher}" --gpu-id ${vars.gpu} --exclude ${vars.held_out} "${vars.everyday}"
      - >-
        python -m spacy_biaffine label ${vars.corpus}/law.words.txt -o ${vars.corpus}/bundle-silver/law --words 20000
        --model "${vars.teacher}" --gpu-id ${vars.gpu} --exclude ${vars.held_out} "${vars.everyday}"
      - >-
        python -m spacy_biaffine label ${vars.corpus}/text.words.txt -o ${vars.corpus}/bundle-silver/text --words ${vars.bundle_words}
        --model "${vars.teacher}" --gpu-id ${vars.gpu} --exclude ${vars.held_out} "${vars.everyday}" --like ${vars.corpus}/release-train.conllu
      - >-
        python -m spacy_biaffine label ${vars.written} assets/written/travel.txt assets/written/speech.txt -o ${vars.corpus}/written --words 10000
        --model "${vars.teacher}" --gpu-id ${vars.gpu} --exclude ${vars.held_out} "${vars.everyday}"
      - python scripts/review_clauses.py ${vars.corpus}/written ${vars.corpus}/written-clauses.conllu
      - >-
        python -m spacy_biaffine parse ${vars.corpus}/written-clauses.conllu -o ${vars.corpus}/bundle-silver/written.conllu --keep-arcs --keep-tags
        --model "${vars.teacher}" --gpu-id ${vars.gpu}
      # Dev and the story are annotated a little differently. The teacher redoes them in train's style.
      - >-
        python -m spacy_biaffine parse ${vars.corpus}/dev-added.conllu ${vars.corpus}/story-train.conllu -o ${vars.corpus}/restyled.conllu
        --model "${vars.teacher}" --gpu-id ${vars.gpu}
      - python -m spacy_biaffine convert ${vars.corpus}/train-kept.conllu ${vars.corpus}/train-kept.conllu ${vars.corpus}/restyled.conllu -o ${vars.corpus}/bundle-train.conllu

  - name: bundle-train
    help: "Train the bundled pipeline on gold and model-labelled trees"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/bundle-train.conllu --dev ${vars.corpus}/release-dev.conllu -o ${vars.runs}/student-run --run-only
        --config configs/fast.cfg --scorer "${vars.scorer}" --gpu-id ${vars.gpu} --steps ${vars.bundle_steps}
        --paths.silver ${vars.corpus}/bundle-silver --paths.vectors spacy_biaffine/bundled
        --paths.boundaries ${vars.corpus}/boundaries --paths.restorer ${vars.corpus}/restorer ${vars.overrides}

  - name: student-export
    help: "Round the small pipeline's weights and score it"
    script:
      - python -m spacy_biaffine export ${vars.runs}/student-run/model-last ${vars.runs}/student --half --calibrate ${vars.corpus}/calibration.conllu --license "${vars.license}"
      - python -m spacy_biaffine evaluate ${vars.corpus}/test.conllu --both --model ${vars.runs}/student -o metrics/${vars.name}-student.json

  - name: student-bundle
    help: "Replace the pipeline inside the package"
    script:
      - python -m spacy_biaffine export ${vars.runs}/student spacy_biaffine/bundled

  - name: compress-label
    help: "Have the wide pipeline label text, whose trees guide the augmenters"
    script:
      - python -m spacy_biaffine segment ${vars.corpus}/questions.raw.txt ${vars.corpus}/conversation.raw.txt --input-format text -o ${vars.corpus}/everyday.words.txt
      - python -m spacy_biaffine segment "${vars.text}" -o ${vars.corpus}/text.words.txt
      - >-
        python -m spacy_biaffine label ${vars.corpus}/everyday.words.txt -o ${vars.corpus}/own/everyday --words ${vars.everyday_words}
        --model "${vars.wide}" --exclude ${vars.held_out} ${vars.corpus}/calibration.conllu "${vars.everyday}"
      - >-
        python -m spacy_biaffine label ${vars.corpus}/text.words.txt -o ${vars.corpus}/own/text --words 150000
        --model "${vars.wide}" --exclude ${vars.held_out} ${vars.corpus}/calibration.conllu "${vars.everyday}" --like ${vars.corpus}/release-train.conllu
      - >-
        python -m spacy_biaffine label ${vars.written} assets/written/travel.txt assets/written/speech.txt -o ${vars.corpus}/own-written --words 10000
        --model "${vars.wide}" --exclude ${vars.held_out} ${vars.corpus}/calibration.conllu "${vars.everyday}"
      - python scripts/review_clauses.py ${vars.corpus}/own-written ${vars.corpus}/own-clauses.conllu
      - python -m spacy_biaffine parse ${vars.corpus}/own-clauses.conllu -o ${vars.corpus}/own/written.conllu --keep-arcs --keep-tags --model "${vars.wide}"

  - name: compress-train
    help: "Narrow it, and teach the narrow copy with soft targets"
    script:
      - >-
        python scripts/compress.py "${vars.wide}" "${vars.second_teacher}" -o ${vars.runs}/compress-run --steps ${vars.compress_steps}
        --text ${vars.corpus}/text.words.txt --like ${vars.corpus}/release-train.conllu --labelled ${vars.corpus}/own
        --edited ${vars.corpus}/train-kept.conllu ${vars.corpus}/dev-added.conllu
        --everyday ${vars.corpus}/everyday.words.txt ${vars.corpus}/story-train.conllu ${vars.corpus}/story-train.conllu ${vars.corpus}/own/written.conllu
        --exclude ${vars.held_out} ${vars.corpus}/calibration.conllu "${vars.everyday}"
        --dev ${vars.corpus}/calibration.conllu ${vars.corpus}/release-dev.conllu ${vars.corpus}/story-dev.conllu

  - name: compress-bundle
    help: "Round its weights, score it, and replace the pipeline inside the package"
    script:
      - python -m spacy_biaffine export ${vars.runs}/compress-run ${vars.runs}/compressed --half --calibrate ${vars.corpus}/calibration.conllu --license "${vars.license}"
      - python -m spacy_biaffine evaluate ${vars.corpus}/test.conllu --both --model ${vars.runs}/compressed -o metrics/${vars.name}-compressed.json
      - python -m spacy_biaffine export ${vars.runs}/compressed spacy_biaffine/bundled

  - name: fine-tune-train
    help: "Continue training a small pipeline on your treebank, and score dev before and after"
    script:
      - python -m spacy_biaffine fetch "${vars.train}" "${vars.dev}"
      - >-
        python -m spacy_biaffine train "${vars.train}" --dev "${vars.dev}" -o ${vars.runs}/fine-tuned
        --config configs/fine-tune.cfg --source "${vars.source}" --gpu-id ${vars.gpu} --steps ${vars.fine_tune_steps} ${vars.overrides}

  - name: fine-tune-export
    help: "Give it its licence"
    script:
      - python -m spacy_biaffine export ${vars.runs}/fine-tuned ${vars.runs}/fine-tuned --license "${vars.license}"

  - {name: elmo, script: ['${vars.experiment} elmo']}
  - {name: ablation-table, script: ['${vars.experiment} "encoder=${vars.encoder}" ablation-table']}
  - {name: vlsp-convert, script: ['${vars.experiment} "vlsp_first=${vars.vlsp_first}" "vlsp_second=${vars.vlsp_second}" "vlsp_vectors=${vars.vlsp_vectors}" vlsp-convert']}
  - {name: vlsp-train, script: ['${vars.experiment} "vlsp_encoder=${vars.vlsp_encoder}" "vlsp_elmo=${vars.vlsp_elmo}" "overrides=${vars.overrides}" vlsp-train']}
  - {name: vlsp-evaluate, script: ['${vars.experiment} "vlsp_test=${vars.vlsp_test}" vlsp-evaluate']}
  - {name: trees-train, script: ['${vars.experiment} "train=${vars.train}" "dev=${vars.dev}" "test=${vars.test}" "overrides=${vars.overrides}" trees-train']}
  - {name: trees-evaluate, script: ['${vars.experiment} "test=${vars.test}" trees-evaluate']}
  - {name: graphs-train, script: ['${vars.experiment} "graphs_train=${vars.graphs_train}" "graphs_dev=${vars.graphs_dev}" "graphs_test=${vars.graphs_test}" "overrides=${vars.overrides}" graphs-train']}
  - {name: graphs-evaluate, script: ['${vars.experiment} "graphs_test=${vars.graphs_test}" graphs-evaluate']}
  - {name: brackets-train, script: ['${vars.experiment} "brackets_train=${vars.brackets_train}" "brackets_dev=${vars.brackets_dev}" "brackets_test=${vars.brackets_test}" "overrides=${vars.overrides}" brackets-train']}
  - {name: brackets-evaluate, script: ['${vars.experiment} "brackets_test=${vars.brackets_test}" brackets-evaluate']}
  - {name: scorer-table, script: ['${vars.experiment} "train=${vars.train}" "dev=${vars.dev}" "test=${vars.test}" "graphs_train=${vars.graphs_train}" "graphs_dev=${vars.graphs_dev}" "graphs_test=${vars.graphs_test}" "brackets_train=${vars.brackets_train}" "brackets_test=${vars.brackets_test}" scorer-table']}
