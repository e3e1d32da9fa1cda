import React, { useState } from 'react';
import { Compute } from '../../contract/notebook';
import { Framework, type TrainingChoices } from '../../contract/training';
import { FRAMEWORK_NAMES } from '../../core/training/gang';
import { RunsOn } from '../burst/choice';
import { useDefaultImage } from '../burst/hooks';
import { isBurst } from '../burst/names';
import { OverflowFields } from '../burst/overflow';
import { Checkbox, Section, TextField } from '../common/controls';
import { useModel, usePart } from '../common/model';
import { SelectField } from '../common/select-field';
import { useTrans, useWorkbench } from '../common/view';
import { TargetPicker } from '../connection/target-picker';
import { type IOffered, SCHEDULING, SchedulingFields, useOffered } from '../pipeline/scheduling';
import { useProfiles } from '../profiles/model';
import { effectiveCompute, ProfilePicker } from '../profiles/picker';
import { type Choices, DEFAULTS } from './choices';
import { kindLabel } from './labels';
import type { TrainModel } from './model';

type TextName = { [K in keyof Choices]: string extends Choices[K] ? K : never }[keyof Choices];

const CLUSTER_ONLY = ['image', 'cpu', 'memory', ...SCHEDULING] as const;
const FOLDED = [
  ...CLUSTER_ONLY,
  ...(['processes', 'runtime', 'chief', 'parameterServers', 'evaluator'] as const),
  ...(['deadline', 'restarts', 'retries', 'checkpoints'] as const)
];

function textField(model: TrainModel, name: TextName, placeholder: string | number = '') {
  return {
    value: model.state.choices[name],
    placeholder: String(placeholder),
    problem: model.chosen.problems[name],
    onChange: (value: string) => model.change({ [name]: value })
  };
}

export function Fields({ model }: { model: TrainModel }) {
  const { connection, profiles: profilesModel, lab } = useWorkbench();
  const { trans } = lab;
  const target = usePart(connection, () => connection.target);
  const { scopes, scope, choices, guessed } = useModel(model);
  const profiles = useProfiles(profilesModel, target);
  const offered = useOffered(model.runsOn);
  const isLocal = model.runsOn === 'local';
  const { problems } = model.chosen;
  const own = Compute.parse({ profile: choices.profile, burst: choices.burst });
  const inherited = effectiveCompute(profiles, scope?.inherited ?? own, own);
  return (
    <>
      {scopes && scopes.length > 1 && (
        <SelectField
          label={trans.__('What trains')}
          help={scope?.help}
          value={scope?.key ?? ''}
          onChange={key => model.chooseScope(key)}
        >
          {!scope && <option value="">{trans.__('Choose…')}</option>}
          {scopes.map(({ key, label }) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </SelectField>
      )}
      {model.subject.takesArguments && (
        <TextField
          label={trans.__('Arguments')}
          help={trans.__('As on a command line. The script is saved before it runs.')}
          {...textField(model, 'arguments', trans.__('Such as --epochs 3'))}
        />
      )}
      <TargetPicker />
      <fieldset className="jp-slipway-Train-fields" disabled={!scope}>
        {(scope?.save || choices.burst || inherited.burst || (scopes?.length ?? 0) > 1) && (
          <RunsOn
            value={choices.burst}
            inherited={scope?.inherited.burst}
            problem={problems.burst}
            onChange={change => model.change(change)}
          />
        )}
        <div className="jp-slipway-Pair">
          <SelectField
            label={trans.__('Framework')}
            value={choices.framework}
            onChange={framework => model.change({ framework })}
          >
            <option value="">
              {guessed
                ? trans.__('%1 (guessed)', FRAMEWORK_NAMES[guessed])
                : trans.__('From the imports')}
            </option>
            {Framework.options.map(name => (
              <option key={name} value={name}>
                {FRAMEWORK_NAMES[name]}
              </option>
            ))}
          </SelectField>
          <Kind model={model} offered={isLocal ? null : offered} />
        </div>
        <ProfilePicker
          isWide
          isLocal={isLocal}
          profiles={profiles}
          value={choices.profile}
          inherited={scope?.inherited.profile}
          onChange={change => model.change(change)}
        />
        <div className="jp-slipway-Pair">
          <TextField
            label={trans.__('Nodes')}
            inputMode="numeric"
            {...textField(model, 'nodes', DEFAULTS.nodes)}
          />
          <TextField
            label={trans.__('GPUs per node')}
            inputMode="numeric"
            {...textField(model, 'gpus', inherited.gpus || 0)}
          />
        </div>
        <OverflowFields
          target={model.runsOn}
          compute={choices}
          inherited={scope?.inherited}
          problems={problems}
          onChange={change => model.change(change)}
        />
        <Advanced model={model} inherited={inherited} offered={offered.choices} />
      </fieldset>
    </>
  );
}

/** `offered` is null on the local target, which has no kinds. */
function Kind({ model, offered }: { model: TrainModel; offered: IOffered | null }) {
  const trans = useTrans();
  const { choices, guessed, automatic } = model.state;
  const other = { pytorch: 'tfjob', tensorflow: 'pytorchjob', '': '' }[
    choices.framework || (guessed ?? '')
  ];
  const served = offered?.choices?.kinds.filter(kind => kind !== other) ?? [];
  const kinds = [...new Set([...served, ...(choices.kind ? [choices.kind] : [])])];
  return (
    <SelectField
      label={trans.__('Kind')}
      help={
        offered?.problem ? trans.__('The kinds cannot be listed. %1', offered.problem) : undefined
      }
      disabled={!offered}
      value={offered ? choices.kind : ''}
      onChange={kind => model.change({ kind })}
    >
      <option value="">
        {!offered
          ? trans.__('Local processes')
          : automatic
            ? trans.__('Automatic (%1)', kindLabel(trans, automatic))
            : trans.__('Automatic')}
      </option>
      {kinds.map(kind => (
        <option key={kind} value={kind}>
          {kindLabel(trans, kind)}
        </option>
      ))}
    </SelectField>
  );
}

interface IAdvancedProps {
  model: TrainModel;
  inherited: Compute;
  offered: TrainingChoices | null;
}

/** A field that does not apply is hidden, unless it holds something. */
function Advanced({ model, inherited, offered }: IAdvancedProps) {
  const trans = useTrans();
  const defaultImage = useDefaultImage(model.runsOn);
  const { choices, guessed, automatic, preflight } = model.state;
  const { problems } = model.chosen;
  const onCluster = model.runsOn !== 'local';
  const burstImage = isBurst(model.runsOn) && (choices.burstImage || inherited.burstImage);
  const image = burstImage || inherited.image || defaultImage;
  const needsImage = onCluster && Boolean(preflight?.refusal) && !image && !choices.image;
  const [isOpen, setOpen] = useState(false);
  const [wasUrgent, setWasUrgent] = useState(false);
  const isUrgent = needsImage || FOLDED.some(name => problems[name]);
  if (isUrgent !== wasUrgent) {
    setWasUrgent(isUrgent);
    setOpen(isOpen || isUrgent);
  }
  const framework = choices.framework || guessed;
  const hasRoles = choices.chief || choices.evaluator || choices.parameterServers;
  const count = FOLDED.filter(name => choices[name] && String(choices[name])).length;
  const field = (name: TextName, placeholder?: string | number) =>
    textField(model, name, placeholder);
  const flag = (name: 'chief' | 'evaluator', label: string) => (
    <Checkbox
      label={label}
      checked={choices[name]}
      onChange={isOn => model.change({ [name]: isOn })}
    />
  );
  return (
    <Section
      title={trans.__('Advanced')}
      summary={count ? trans._n('%1 field set', '%1 fields set', count) : ''}
      open={isOpen}
      onToggle={setOpen}
    >
      <div className="jp-slipway-Train-grid">
        {(framework !== 'tensorflow' || choices.processes) && (
          <TextField
            label={trans.__('Processes per node')}
            inputMode="numeric"
            {...field('processes', trans.__('One for each GPU'))}
          />
        )}
        {onCluster && ((choices.kind || automatic) === 'trainjob' || choices.runtime) && (
          <TextField
            label={trans.__('Runtime')}
            suggestions={offered?.runtimes.map(({ name }) => name)}
            {...field('runtime', trans.__('Automatic'))}
          />
        )}
        {(framework === 'tensorflow' || hasRoles) && (
          <>
            <TextField
              label={trans.__('Parameter servers')}
              inputMode="numeric"
              {...field('parameterServers', 0)}
            />
            <div className="jp-slipway-Train-roles">
              {flag('chief', trans.__('The first node is a chief'))}
              {flag('evaluator', trans.__('Add an evaluator'))}
            </div>
          </>
        )}
      </div>
      <div className="jp-slipway-Train-grid">
        <TextField label={trans.__('Deadline')} {...field('deadline', trans.__('Such as 12h'))} />
        <TextField
          label={trans.__('Checkpoint folder')}
          {...field('checkpoints', DEFAULTS.checkpoints)}
        />
        <TextField
          label={trans.__('Restarts')}
          help={trans.__('After a pod or process is lost.')}
          inputMode="numeric"
          {...field('restarts', DEFAULTS.restarts)}
        />
        <TextField
          label={trans.__('Retries')}
          help={trans.__('After an error in the code.')}
          inputMode="numeric"
          {...field('retries', 0)}
        />
        {(onCluster || CLUSTER_ONLY.some(name => problems[name])) && (
          <>
            <div className="jp-mod-wide">
              <TextField
                label={trans.__('Image')}
                help={
                  needsImage
                    ? trans.__("Name one with Python 3.9 or later and the code's packages.")
                    : undefined
                }
                {...field('image', image ?? '')}
              />
            </div>
            <TextField
              label={trans.__('CPU')}
              {...field('cpu', inherited.cpu || trans.__('Cores, such as 2'))}
            />
            <TextField
              label={trans.__('Memory')}
              {...field('memory', inherited.memory || trans.__('Such as 4Gi'))}
            />
            <SchedulingFields
              compute={choices}
              inherited={inherited}
              problems={problems}
              choices={offered}
              onChange={change => model.change(change)}
            />
          </>
        )}
      </div>
    </Section>
  );
}
