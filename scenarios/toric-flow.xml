<!-- 60 people walk both ways around a world that wraps, and form lanes. -->
<Simulation delta_time="0.1" end_time="60">
  <World type="Toric" width="16" height="8"/>
  <Policies file="policies/SocialForces.xml"/>
  <Agents>
    <Agent pref_speed="1.4"><pos x="-7.06" y="-3.47"/><goal x="-100000" y="-3.47"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.37"><pos x="-7.32" y="-1.9"/><goal x="-100000" y="-1.9"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.22"><pos x="-7.11" y="-0.89"/><goal x="-100000" y="-0.89"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3"><pos x="-7.23" y="0.7"/><goal x="-100000" y="0.7"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27"><pos x="-7.17" y="1.95"/><goal x="-100000" y="1.95"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27"><pos x="-7.45" y="3.23"/><goal x="100000" y="3.23"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.21"><pos x="-5.78" y="-3.14"/><goal x="-100000" y="-3.14"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.26"><pos x="-5.45" y="-2.07"/><goal x="-100000" y="-2.07"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.28"><pos x="-5.86" y="-0.76"/><goal x="-100000" y="-0.76"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39"><pos x="-5.6" y="0.44"/><goal x="-100000" y="0.44"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.32"><pos x="-5.36" y="1.75"/><goal x="100000" y="1.75"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.44"><pos x="-5.71" y="3.28"/><goal x="-100000" y="3.28"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.43"><pos x="-4.04" y="-3.55"/><goal x="100000" y="-3.55"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.22"><pos x="-4.01" y="-1.71"/><goal x="-100000" y="-1.71"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.23"><pos x="-4.15" y="-0.38"/><goal x="-100000" y="-0.38"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.23"><pos x="-3.72" y="0.46"/><goal x="100000" y="0.46"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.2"><pos x="-3.83" y="1.75"/><goal x="-100000" y="1.75"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39"><pos x="-3.75" y="3.16"/><goal x="100000" y="3.16"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.36"><pos x="-2.32" y="-3.05"/><goal x="-100000" y="-3.05"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.22"><pos x="-2.63" y="-1.88"/><goal x="-100000" y="-1.88"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.38"><pos x="-2.57" y="-0.73"/><goal x="100000" y="-0.73"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28"><pos x="-2.1" y="0.69"/><goal x="100000" y="0.69"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.34"><pos x="-2.17" y="2.08"/><goal x="-100000" y="2.08"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.32"><pos x="-2.68" y="3.35"/><goal x="100000" y="3.35"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.47"><pos x="-0.98" y="-3.59"/><goal x="-100000" y="-3.59"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.33"><pos x="-0.96" y="-2.25"/><goal x="-100000" y="-2.25"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.3"><pos x="-1.08" y="-0.83"/><goal x="-100000" y="-0.83"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.2"><pos x="-0.86" y="0.58"/><goal x="-100000" y="0.58"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.26"><pos x="-0.8" y="2.14"/><goal x="-100000" y="2.14"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.27"><pos x="-0.61" y="3.21"/><goal x="100000" y="3.21"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.23"><pos x="1.03" y="-3.47"/><goal x="100000" y="-3.47"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.35"><pos x="1.04" y="-1.93"/><goal x="-100000" y="-1.93"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.32"><pos x="0.59" y="-0.4"/><goal x="100000" y="-0.4"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.32"><pos x="0.86" y="0.38"/><goal x="100000" y="0.38"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.41"><pos x="0.77" y="1.81"/><goal x="100000" y="1.81"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.48"><pos x="1.1" y="3.46"/><goal x="-100000" y="3.46"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.36"><pos x="2.49" y="-3.51"/><goal x="-100000" y="-3.51"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.31"><pos x="2.5" y="-2.28"/><goal x="-100000" y="-2.28"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.23"><pos x="2.37" y="-0.37"/><goal x="-100000" y="-0.37"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.49"><pos x="2.31" y="0.53"/><goal x="100000" y="0.53"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.31"><pos x="2.56" y="2.03"/><goal x="100000" y="2.03"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.21"><pos x="2.36" y="3.52"/><goal x="-100000" y="3.52"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.33"><pos x="4.02" y="-3.51"/><goal x="-100000" y="-3.51"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.21"><pos x="4.24" y="-2.08"/><goal x="-100000" y="-2.08"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.32"><pos x="4.08" y="-0.82"/><goal x="-100000" y="-0.82"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.48"><pos x="3.74" y="0.39"/><goal x="-100000" y="0.39"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.38"><pos x="3.74" y="1.81"/><goal x="-100000" y="1.81"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.39"><pos x="4.27" y="3.19"/><goal x="-100000" y="3.19"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.48"><pos x="5.71" y="-3.18"/><goal x="-100000" y="-3.18"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.47"><pos x="5.75" y="-2.29"/><goal x="-100000" y="-2.29"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.34"><pos x="5.44" y="-0.95"/><goal x="100000" y="-0.95"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28"><pos x="5.53" y="0.94"/><goal x="-100000" y="0.94"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.35"><pos x="5.38" y="2.18"/><goal x="-100000" y="2.18"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.45"><pos x="5.74" y="3.51"/><goal x="100000" y="3.51"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.3"><pos x="7.1" y="-3.26"/><goal x="100000" y="-3.26"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.35"><pos x="7.26" y="-1.82"/><goal x="-100000" y="-1.82"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.22"><pos x="7.05" y="-0.51"/><goal x="-100000" y="-0.51"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.25"><pos x="7.23" y="0.65"/><goal x="100000" y="0.65"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
    <Agent pref_speed="1.28"><pos x="7.49" y="2.23"/><goal x="-100000" y="2.23"/><Policy id="0"/><color r="230" g="159" b="0"/></Agent>
    <Agent pref_speed="1.5"><pos x="7.15" y="3.15"/><goal x="100000" y="3.15"/><Policy id="0"/><color r="0" g="114" b="178"/></Agent>
  </Agents>
</Simulation>
