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
  # Model-written text, and model-labelled trees of informal text.
  written: "../assets/written"
  tree_labels: "labels/trees"
  # The folder of the pipeline that labels the text. `all` trains it, and `distil` takes yours.
  teacher: "../training/${vars.name}/teacher"
  encoder: "FacebookAI/xlm-roberta-large"
  members: 3
  teacher_steps: 3600
  teacher_overrides: ""
  # How many syllables of `text` the teacher labels, and in how many processes.
  text_syllables: 900000
  processes: 2
  boundary_steps: 1500
  restorer_epochs: 8
  breaker_steps: 6000
  vector_width: 64
  min_count: 5
  student_steps: 7500
  student_options: ""
  # Stand-off entity labels, or a file with entity tags, and the pipeline that gets the head.
  entity_labels: "labels/entities"
  entity_source: "../training/${vars.name}/parser"
  entity_options: ""
  entity_encoder: "FacebookAI/xlm-roberta-base"
  entity_shards: 20
  gpu: -1
  license: "CC BY-SA 4.0"
  # Shorthands for the steps below.
  corpus: "../corpus/${vars.name}"
  runs: "../training/${vars.name}"
  never: "--exclude ../corpus/${vars.name}/gold/held-out.conllu ../corpus/${vars.name}/held-out.txt"

workflows:
  all: [fetch, gold, plain, tokenizer, vectors, trees, teacher, labels, student, entities, evaluate, install]
  build: [fetch, gold, plain, tokenizer, vectors, trees, teacher, labels, student, entities, evaluate]
  parser: [fetch, gold, keep-tokenizer, trees, teacher, labels, student, entities, evaluate]
  distil: [fetch, gold, keep-tokenizer, trees, labels, student, entities, evaluate]
  rebuild: [fetch, gold, keep-tokenizer, trees, keep-labels, student, entities, evaluate]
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

  - name: plain
    help: "Split the raw text into words with pyvi's weights"
    script:
      - python -m spacy_biaffine segment "${vars.text}" --plain -o ${vars.corpus}/plain/text.txt
      - python -m spacy_biaffine segment "${vars.texts}/everyday.txt" --input-format lines --plain -o ${vars.corpus}/plain/everyday.txt
      - python -m spacy_biaffine segment "${vars.texts}/law.txt" --input-format lines --plain -o ${vars.corpus}/plain/law.txt
      - python -m spacy_biaffine segment "${vars.texts}/english.txt" --input-format lines --plain -o ${vars.corpus}/plain/english.txt
    deps: ["${vars.text}/", "${vars.texts}/"]
    outputs: ["${vars.corpus}/plain"]

  - name: tokenizer
    help: "Train the word boundaries, the restorer and the sentence breaker"
    script:
      - >-
        python tokenizer.py ${vars.corpus}/plain -o ${vars.runs}/tokenizer --gold ${vars.corpus}/gold/train.conllu --written "${vars.written}"
        --texts "${vars.texts}" ${vars.never} --steps ${vars.boundary_steps} --epochs ${vars.restorer_epochs} --breaker-steps ${vars.breaker_steps}
    deps: ["${vars.corpus}/plain", "${vars.texts}/", "${vars.corpus}/gold", "${vars.written}/", "${vars.corpus}/held-out.txt"]
    outputs: ["${vars.runs}/tokenizer"]

  - name: vectors
    help: "Train static vectors, and keep the commonest words"
    script:
      - python -m spacy_biaffine train-vectors ${vars.corpus}/plain/text.txt ${vars.corpus}/vectors.bin --min-count ${vars.min_count}
      - python -m spacy_biaffine convert-vectors ${vars.corpus}/vectors.bin ${vars.runs}/vectors --max-words 25000 --width ${vars.vector_width}
    deps: ["${vars.corpus}/plain"]
    outputs: ["${vars.corpus}/vectors.bin", "${vars.runs}/vectors"]

  - name: keep-tokenizer
    help: "Take the tokenizer and the vectors of the pipeline inside the package"
    script:
      - python copy_folder.py ../spacy_biaffine/bundled ${vars.runs}/tokenizer
      - python copy_folder.py ../spacy_biaffine/bundled ${vars.runs}/vectors
    deps: ["../spacy_biaffine/bundled/tokenizer", "../spacy_biaffine/bundled/vocab"]
    outputs: ["${vars.runs}/tokenizer", "${vars.runs}/vectors"]

  - name: trees
    help: "Join the model-labelled trees of informal text with their text, and hold a tenth out"
    script:
      - >-
        python tree_labels.py "${vars.tree_labels}" ${vars.corpus}/trees --assets ../assets --tokenizer ${vars.runs}/tokenizer
        --gold ${vars.corpus}/gold/train.conllu ${vars.never}
    deps: ["${vars.tree_labels}/", "${vars.runs}/tokenizer", "${vars.corpus}/gold", "${vars.corpus}/held-out.txt"]
    outputs: ["${vars.corpus}/trees"]

  - name: teacher
    help: "Train the main project's pipeline with more members, on those trees too. Run it again to continue"
    script:
      - >-
        python -m spacy_biaffine train ${vars.corpus}/trees/with-gold.conllu --dev ${vars.corpus}/gold/dev.conllu -o ${vars.runs}/teacher-run --run-only
        --config ../configs/transformer.cfg --encoder "${vars.encoder}" --steps ${vars.teacher_steps} --gpu-id ${vars.gpu}
        --paths.tokenizer ${vars.runs}/tokenizer --paths.vectors ${vars.runs}/vectors --components.transformer.model.precision mixed
        --components.biaffine_parser.model.members ${vars.members} ${vars.teacher_overrides}
      - python -m spacy_biaffine export ${vars.runs}/teacher-run/model-last "${vars.teacher}" --half --license "${vars.license}"
    deps: ["../configs/transformer.cfg", "${vars.corpus}/gold", "${vars.corpus}/trees", "${vars.runs}/tokenizer", "${vars.runs}/vectors"]
    outputs: ["${vars.runs}/teacher-run", "${vars.teacher}/"]

  - name: labels
    help: "Have the teacher label text of every genre. Run it again to continue"
    script:
      - >-
        python teacher_labels.py "${vars.teacher}" -o ${vars.corpus}/labels --work ${vars.runs}/shards --text "${vars.text}" --texts "${vars.texts}"
        --written "${vars.written}" --gold ${vars.corpus}/gold/train.conllu ${vars.never} ${vars.corpus}/trees/held-out.conllu
        --text-syllables ${vars.text_syllables} --processes ${vars.processes} --gpu-id ${vars.gpu}
    deps: ["${vars.teacher}/", "${vars.corpus}/gold", "${vars.text}/", "${vars.corpus}/trees", "${vars.texts}/", "${vars.corpus}/held-out.txt", "${vars.written}/"]
    outputs: ["${vars.corpus}/labels"]

  - name: keep-labels
    help: "Take the committed labels of the teacher"
    script:
      - python copy_folder.py labels/teacher ${vars.corpus}/labels
    deps: ["labels/teacher"]
    outputs: ["${vars.corpus}/labels"]

  - name: student
    help: "Train the small pipeline, then round and calibrate it. Run it again to continue"
    script:
      - >-
        python student.py ${vars.corpus}/labels -o ${vars.runs}/student --steps ${vars.student_steps} --config ../configs/fast.cfg
        --tokenizer ${vars.runs}/tokenizer --vectors ${vars.runs}/vectors --text "${vars.text}" --texts "${vars.texts}" --written "${vars.written}"
        --gold ${vars.corpus}/gold/train.conllu --trees ${vars.corpus}/trees/train.conllu --dev ${vars.corpus}/gold/dev.conllu
        --calibration ${vars.runs}/calibration.conllu ${vars.never} ${vars.corpus}/trees/held-out.conllu ${vars.student_options}
      - python -m spacy_biaffine export ${vars.runs}/student ${vars.runs}/parser --half --calibrate ${vars.runs}/calibration.conllu --license "${vars.license}"
    deps: ["../configs/fast.cfg", "${vars.corpus}/labels", "${vars.corpus}/gold", "${vars.corpus}/trees", "${vars.corpus}/held-out.txt", "${vars.runs}/tokenizer", "${vars.runs}/vectors"]
    outputs: ["${vars.runs}/student", "${vars.runs}/parser/"]

  - name: entity-teacher
    help: "Have a transformer label more text with entities. Its labels are committed, so no workflow needs it. Run it again to continue"
    script:
      - >-
        python entity_teacher.py "${vars.entity_source}" -o "${vars.entity_labels}/teacher/labels.tsv" --labels "${vars.entity_labels}" --assets ../assets
        --exclude ${vars.corpus}/gold/held-out.conllu --work ${vars.runs}/entity-teacher --encoder "${vars.entity_encoder}" --shards ${vars.entity_shards}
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
    help: "Replace the pipeline inside the package, and the committed labels of the teacher"
    script:
      - python -m spacy_biaffine export ${vars.runs}/pipeline ../spacy_biaffine/bundled
      - python copy_folder.py ${vars.corpus}/labels labels/teacher
    deps: ["${vars.runs}/pipeline", "${vars.corpus}/labels"]
    outputs: ["../spacy_biaffine/bundled", "labels/teacher"]

  - name: run-on-sample
    help: "Run every step but `install` on the small sample with a tiny encoder, without a network"
    script:
      - python ../scripts/tiny_encoder.py ../assets/sample/text.txt ../training/bundle-smoke/encoder
      - >-
        python -m spacy project run build . --force --vars.name bundle-smoke --vars.encoder ../training/bundle-smoke/encoder
        --vars.train ../assets/sample/train.conllu --vars.dev ../assets/sample/dev.conllu --vars.test ../assets/sample/dev.conllu
        --vars.text ../assets/sample/text.txt --vars.texts ../assets/sample/texts --vars.license MIT --vars.tree_labels ../assets/sample/trees
        --vars.boundary_steps 40 --vars.restorer_epochs 1 --vars.breaker_steps 30 --vars.min_count 1 --vars.vector_width 8 --vars.members 1
        --vars.teacher_steps 40 --vars.student_steps 120 --vars.student_options " --batch-words 400" --vars.processes 1
        --vars.entity_labels ../assets/sample/entities.conll
        --vars.teacher_overrides " --components.biaffine_parser.model.encoder.width 32 --training.optimizer.warmup_steps 0 --training.optimizer.learn_rate 0.01"
    deps: ["../assets/sample"]
    outputs: ["../training/bundle-smoke/pipeline"]
    no_skip: true
