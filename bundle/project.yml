title: "spacy-biaffine: the bundled pipeline"
description: "Run it like this: spacy project run all bundle. See docs/bundle.md."

# Relative paths start from this folder.
vars:
  name: "bundle"
  # Gold trees, as in the main project.
  train: "../assets/vtb/vi_vtb-ud-train.conllu"
  dev: "../assets/vtb/vi_vtb-ud-dev.conllu"
  test: "../assets/vtb/vi_vtb-ud-test.conllu"
  gold: "auto"
  # Much raw text: a file or a folder. This default is downloaded.
  text: "../assets/raw/corpus.viwiki.tar.gz"
  # A folder of smaller texts, which public_text.py describes. Those that it lacks are downloaded.
  texts: "../assets/plain"
  # Model-written sentences with their word boundaries.
  written: "../assets/written"
  # The folder of the pipeline that labels the text. `all` trains it, and `distil` takes yours.
  teacher: "../training/${vars.name}/teacher"
  encoder: "FacebookAI/xlm-roberta-base"
  members: 5
  teacher_steps: 3600
  teacher_overrides: ""
  # How many words the teacher labels of `text`, of everyday text and of law.
  text_words: 1720000
  everyday_words: 260000
  law_words: 20000
  boundary_steps: 1500
  restorer_epochs: 8
  breaker_steps: 6000
  vector_width: 64
  min_count: 5
  student_steps: 15000
  student_overrides: ""
  compress_steps: 15000
  compress_options: ""
  # Stand-off entity labels, or a file with entity tags, and the pipeline that gets the head.
  entity_labels: "labels/entities"
  entity_source: "../training/${vars.name}/parser"
  entity_options: ""
  entity_shards: 20
  gpu: -1
  license: "CC BY-SA 4.0"
  # Shorthands for the steps below.
  corpus: "../corpus/${vars.name}"
  runs: "../training/${vars.name}"
  never: "--exclude ../corpus/${vars.name}/gold/held-out.conllu ../corpus/${vars.name}/held-out.txt"

workflows:
  all: [fetch, gold, tokenizer, segment, vectors, teacher, labels, student, compress, entities, evaluate, install]
  build: [fetch, gold, tokenizer, segment, vectors, teacher, labels, student, compress, entities, evaluate]
  distil: [fetch, gold, tokenizer, segment, vectors, labels, student, compress, entities, evaluate]
  smoke: [run-on-sample]

# weasel merges neighbours in a list that are a variable and nothing else, so some end in a slash.
commands:
  - name: fetch
    help: "Say what will be trained on, and download and verify the public data"
    script:
      - python -m spacy_biaffine fetch-gold "${vars.train}" "${vars.dev}" "${vars.test}" --gold ${vars.gold} --folder ../assets
      - python -m spacy_biaffine fetch "${vars.text}" --folder ../assets
      - python public_text.py "${vars.texts}" ../assets
    deps: ["public_text.py"]
    outputs: ["${vars.train}/", "${vars.dev}/", "${vars.test}/", "${vars.text}/", "${vars.texts}/"]
    no_skip: true

  - name: gold
    help: "Merge the gold trees, and gather the sentences that no step may learn from"
    script:
      - python -m spacy_biaffine convert-gold "${vars.train}" "${vars.dev}" "${vars.test}" --gold ${vars.gold} --folder ../assets -o ${vars.corpus}/gold
      - python -m spacy_biaffine segment "${vars.texts}/held-out.txt" --input-format lines --plain -o ${vars.corpus}/held-out.txt
    deps: ["${vars.train}/", "${vars.dev}/", "${vars.test}/", "${vars.texts}/"]
    outputs: ["${vars.corpus}/gold", "${vars.corpus}/held-out.txt"]

  - name: tokenizer
    help: "Train the word boundaries, the restorer and the sentence breaker, on text that pyvi's weights segment"
    script:
      - python -m spacy_biaffine segment "${vars.text}" --plain -o ${vars.corpus}/plain/text.txt
      - python -m spacy_biaffine segment "${vars.texts}/everyday.txt" --input-format lines --plain -o ${vars.corpus}/plain/everyday.txt
      - python -m spacy_biaffine segment "${vars.texts}/law.txt" --input-format lines --plain -o ${vars.corpus}/plain/law.txt
      - python -m spacy_biaffine segment "${vars.texts}/english.txt" --input-format lines --plain -o ${vars.corpus}/plain/english.txt
      - >-
        python tokenizer.py ${vars.corpus}/plain -o ${vars.runs}/tokenizer --gold ${vars.corpus}/gold/train.conllu --written "${vars.written}"
        --texts "${vars.texts}" ${vars.never} --steps ${vars.boundary_steps} --epochs ${vars.restorer_epochs} --breaker-steps ${vars.breaker_steps}
    deps: ["${vars.text}/", "${vars.texts}/", "${vars.written}/", "${vars.corpus}/gold", "${vars.corpus}/held-out.txt"]
    outputs: ["${vars.corpus}/plain", "${vars.runs}/tokenizer"]

  - name: segment
    help: "Split the raw text into words with the new tokenizer"
    script:
      - python -m spacy_biaffine segment "${vars.text}" --model ${vars.runs}/tokenizer -o ${vars.corpus}/words/text.txt
      - python -m spacy_biaffine segment "${vars.texts}/everyday.txt" --input-format lines --model ${vars.runs}/tokenizer -o ${vars.corpus}/words/everyday.txt
      - python -m spacy_biaffine segment "${vars.texts}/law.txt" --input-format lines --model ${vars.runs}/tokenizer -o ${vars.corpus}/words/law.txt
    deps: ["${vars.text}/", "${vars.texts}/", "${vars.runs}/tokenizer"]
    outputs: ["${vars.corpus}/words"]

  - name: vectors
    help: "Train static vectors, and keep the commonest words"
    script:
      - python -m spacy_biaffine train-vectors ${vars.corpus}/words/text.txt ${vars.corpus}/vectors.bin --min-count ${vars.min_count}
      - python -m spacy_biaffine convert-vectors ${vars.corpus}/vectors.bin ${vars.runs}/vectors --max-words 25000 --width ${vars.vector_width}
    deps: ["${vars.corpus}/words"]
    outputs: ["${vars.corpus}/vectors.bin", "${vars.runs}/vectors"]

  - name: teacher
    help: "Train the main project's pipeline with more members. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/gold/train.conllu --dev ${vars.corpus}/gold/dev.conllu -o ${vars.runs}/teacher-run --run-only
        --config ../configs/transformer.cfg --encoder "${vars.encoder}" --steps ${vars.teacher_steps} --gpu-id ${vars.gpu}
        --paths.tokenizer ${vars.runs}/tokenizer --paths.vectors ${vars.runs}/vectors
        --components.biaffine_parser.model.members ${vars.members} ${vars.teacher_overrides}
      - python -m spacy_biaffine export ${vars.runs}/teacher-run/model-last "${vars.teacher}" --trim ${vars.corpus}/words/text.txt --half --license "${vars.license}"
    deps: ["../configs/transformer.cfg", "${vars.corpus}/gold", "${vars.corpus}/words", "${vars.runs}/tokenizer", "${vars.runs}/vectors"]
    outputs: ["${vars.runs}/teacher-run", "${vars.teacher}/"]

  - name: labels
    help: "Have the teacher label text of every genre. Run it again to continue"
    script:
      - >-
        python labels.py "${vars.teacher}" ${vars.corpus}/words -o ${vars.corpus}/labels --gold ${vars.corpus}/gold/train.conllu --written "${vars.written}"
        ${vars.never} --text-words ${vars.text_words} --everyday-words ${vars.everyday_words} --law-words ${vars.law_words} --gpu-id ${vars.gpu}
    deps: ["${vars.teacher}/", "${vars.written}/", "${vars.corpus}/words", "${vars.corpus}/gold", "${vars.corpus}/held-out.txt"]
    outputs: ["${vars.corpus}/labels"]

  - name: student
    help: "Train a small pipeline on gold and model-labelled trees. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/labels/train.conllu --dev ${vars.corpus}/gold/dev.conllu -o ${vars.runs}/student --run-only
        --config ../configs/fast.cfg --steps ${vars.student_steps} --gpu-id ${vars.gpu} --paths.silver ${vars.corpus}/labels/silver
        --paths.tokenizer ${vars.runs}/tokenizer --paths.vectors ${vars.runs}/vectors ${vars.student_overrides}
    deps: ["../configs/fast.cfg", "${vars.corpus}/labels", "${vars.corpus}/gold", "${vars.runs}/tokenizer", "${vars.runs}/vectors"]
    outputs: ["${vars.runs}/student"]

  - name: compress
    help: "Teach a narrower copy with soft targets, then round and calibrate it. Run it again to continue"
    script:
      - >-
        python compress.py ${vars.runs}/student/model-last -o ${vars.runs}/narrow --steps ${vars.compress_steps}
        --text ${vars.corpus}/words/text.txt --everyday ${vars.corpus}/words/everyday.txt ${vars.corpus}/labels/silver/written.conllu
        --edited ${vars.corpus}/labels/train.conllu --labelled ${vars.corpus}/labels/silver --dev ${vars.corpus}/gold/dev.conllu
        ${vars.never} ${vars.corpus}/labels/calibration.conllu ${vars.compress_options}
      - python -m spacy_biaffine export ${vars.runs}/narrow ${vars.runs}/parser --half --calibrate ${vars.corpus}/labels/calibration.conllu --license "${vars.license}"
    deps: ["${vars.runs}/student", "${vars.corpus}/words", "${vars.corpus}/labels", "${vars.corpus}/gold", "${vars.corpus}/held-out.txt"]
    outputs: ["${vars.runs}/narrow", "${vars.runs}/parser/"]

  - name: entity-teacher
    help: "Have a transformer label more text with entities. Its labels are committed, so no workflow needs it. Run it again to continue"
    script:
      - >-
        python entity_teacher.py "${vars.entity_source}" -o "${vars.entity_labels}/teacher/labels.tsv" --labels "${vars.entity_labels}" --assets ../assets
        --exclude ${vars.corpus}/gold/held-out.conllu --work ${vars.runs}/entity-teacher --encoder "${vars.encoder}" --shards ${vars.entity_shards}
    deps: ["${vars.entity_source}/", "${vars.entity_labels}/", "${vars.corpus}/gold"]
    outputs: ["${vars.runs}/entity-teacher", "${vars.entity_labels}/teacher/labels.tsv"]

  - name: entities
    help: "Train the entity head over the frozen parser"
    script:
      - python entities.py "${vars.entity_source}" -o ${vars.runs}/pipeline --labels "${vars.entity_labels}" --assets ../assets ${vars.entity_options}
    deps: ["${vars.entity_source}/", "${vars.entity_labels}/"]
    outputs: ["${vars.runs}/pipeline"]

  - name: evaluate
    help: "Score the test set on gold words and on raw text"
    script:
      - python -m spacy_biaffine evaluate ${vars.corpus}/gold/test.conllu --both --model ${vars.runs}/pipeline -o ${vars.runs}/scores.json
    deps: ["${vars.runs}/pipeline", "${vars.corpus}/gold"]
    outputs: ["${vars.runs}/scores.json"]

  - name: install
    help: "Replace the pipeline inside the package"
    script:
      - python -m spacy_biaffine export ${vars.runs}/pipeline ../spacy_biaffine/bundled
    deps: ["${vars.runs}/pipeline"]
    outputs: ["../spacy_biaffine/bundled"]

  - name: run-on-sample
    help: "Run every step but `install` on the small sample with a tiny encoder, without a network"
    script:
      - python ../scripts/tiny_encoder.py ../assets/sample/text.txt ../training/bundle-smoke/encoder
      - >-
        python -m spacy project run build . --force --vars.name bundle-smoke --vars.encoder ../training/bundle-smoke/encoder
        --vars.train ../assets/sample/train.conllu --vars.dev ../assets/sample/dev.conllu --vars.test ../assets/sample/dev.conllu
        --vars.text ../assets/sample/text.txt --vars.texts ../assets/sample/texts --vars.license MIT --vars.everyday_words 1000
        --vars.boundary_steps 40 --vars.restorer_epochs 1 --vars.breaker_steps 30 --vars.min_count 1 --vars.vector_width 8 --vars.members 1
        --vars.teacher_steps 40 --vars.student_steps 40 --vars.compress_steps 5 --vars.compress_options " --width 32 --units 12"
        --vars.entity_labels ../assets/sample/entities.conll
        --vars.teacher_overrides " --components.biaffine_parser.model.encoder.width 32 --training.optimizer.warmup_steps 0 --training.optimizer.learn_rate 0.01"
        --vars.student_overrides " --components.biaffine_parser.model.features.feature.width 48 --training.batcher.words 300 --training.batcher.buffer 400 --training.optimizer.warmup_steps 0 --corpora.train.gold_share 0.8"
    deps: ["../assets/sample"]
    outputs: ["../training/bundle-smoke/pipeline"]
    no_skip: true
